package dev.millrace.engine.graph;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A whole pipeline. Every vertex comes after those that it reads.
 *
 * @param madeFrom the files that it was built from, such as its constants
 */
public record Graph(
        String name, List<Vertex> vertices, @Nullable RejectSink rejects, List<Path> madeFrom) {
    public static final int MAX_STEPS = 10_000;

    public Graph {
        vertices = List.copyOf(vertices);
    }

    /** For each vertex, the positions of those that read it, once for each edge. */
    public List<List<Integer>> readers() {
        List<List<Integer>> readers = new ArrayList<>();
        for (Vertex vertex : vertices) {
            int position = readers.size();
            vertex.inputs().forEach(input -> readers.get(input).add(position));
            readers.add(new ArrayList<>());
        }
        return readers;
    }
}
