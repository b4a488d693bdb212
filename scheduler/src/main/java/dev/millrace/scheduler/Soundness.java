package dev.millrace.scheduler;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.LinkStep;
import dev.millrace.engine.graph.RejectSink;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.graph.Vertex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** The mistakes that show only in a whole graph: rows that go nowhere, and files that clash. */
final class Soundness {
    private Soundness() {}

    static void check(Graph graph) {
        if (graph.vertices().isEmpty()) {
            throw new PipelineException("the pipeline " + Messages.quote(graph.name()) + " has no steps");
        }
        List<List<Integer>> readers = graph.readers();
        Set<Object> read =
                graph.madeFrom().stream().map(Soundness::identity).collect(Collectors.toCollection(HashSet::new));
        for (int i = 0; i < readers.size(); i++) {
            Vertex vertex = graph.vertices().get(i);
            if (readers.get(i).isEmpty() && !(vertex.step() instanceof SinkStep || vertex.step() instanceof LinkStep)) {
                throw vertex.label().mistake("nothing reads its rows; follow it with a write, which may be a discard");
            }
            for (Path file : vertex.step() instanceof SourceStep source ? source.files() : List.<Path>of()) {
                if (!read.add(identity(file)) && !Files.isRegularFile(file)) {
                    throw vertex.label()
                            .mistake(file
                                    + " can be read only once; name the first read with 'id', and branch with 'from'");
                }
            }
        }
        Set<Object> written = new HashSet<>();
        RejectSink rejects = graph.rejects();
        if (rejects != null) {
            rejects.files().forEach(file -> checkOutput(file, read, written));
        }
        for (Vertex vertex : graph.vertices()) {
            try {
                if (vertex.step() instanceof SinkStep sink) {
                    sink.files().forEach(file -> checkOutput(file, read, written));
                }
            } catch (PipelineException problem) {
                throw vertex.label().mistake(problem);
            }
        }
    }

    private static void checkOutput(Path file, Set<Object> read, Set<Object> written) {
        if (read.contains(identity(file))) {
            throw new PipelineException(
                    file + " is one of the pipeline's own inputs, so it cannot be written; choose another name");
        }
        if (!written.add(identity(file)) && !file.equals(Path.of("/dev/null"))) {
            throw new PipelineException(file + " is written twice; merge the streams, or choose another name");
        }
    }

    /** The same for every name of a file, through links too. */
    private static Object identity(Path file) {
        Path absolute = file.toAbsolutePath();
        try {
            if (Files.isRegularFile(file)) {
                return Objects.requireNonNullElse(
                        Files.readAttributes(file, BasicFileAttributes.class).fileKey(), file.toRealPath());
            }
            Path parent = absolute.getParent();
            return parent != null && Files.exists(parent)
                    ? parent.toRealPath().resolve(requireNonNull(absolute.getFileName()))
                    : absolute.normalize();
        } catch (IOException problem) {
            throw new PipelineException(Messages.reason(problem), problem);
        }
    }
}
