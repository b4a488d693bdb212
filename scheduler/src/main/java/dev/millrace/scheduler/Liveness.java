package dev.millrace.scheduler;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.Vertex;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which columns anything downstream names or writes. The rest are never computed, so they cannot fail either. */
final class Liveness {
    private final List<Vertex> vertices;
    private final List<Set<String>> wanted;

    Liveness(Graph graph) {
        vertices = graph.vertices();
        wanted = vertices.stream().<Set<String>>map(_ -> new HashSet<>()).toList();
        for (int vertex = vertices.size() - 1; vertex >= 0; vertex--) {
            for (int input : vertices.get(vertex).inputs()) {
                wanted.get(input).addAll(taken(vertex, input).names());
            }
        }
    }

    Schema wanted(int vertex) {
        return vertices.get(vertex).schema().retain(wanted.get(vertex));
    }

    /** The columns that a vertex takes from one of its inputs. */
    Schema taken(int vertex, int input) {
        Schema offered = vertices.get(input).schema();
        return offered.retain(vertices.get(vertex).step().needs(offered, wanted.get(vertex)));
    }

    RowStep pruned(int vertex) {
        return ((RowStep) vertices.get(vertex).step()).prune(wanted.get(vertex));
    }
}
