package dev.millrace.operators.files;

import dev.millrace.engine.batch.BadRow;
import dev.millrace.engine.graph.Extent;
import dev.millrace.engine.graph.Output;
import dev.millrace.engine.graph.RejectSink;
import dev.millrace.operators.files.text.JsonLinesEncoder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;

/** Sets bad rows aside as JSON Lines. */
public final class RejectFile implements RejectSink {
    private final OutputTarget target;

    public RejectFile(String path) {
        target = new OutputTarget(path);
    }

    @Override
    public List<Path> files() {
        return List.of(target.path());
    }

    @Override
    public Output<List<BadRow>> open(Extent extent) throws IOException {
        return new FileOutput<>(new Destination(target, new byte[0], true, extent)) {
            @Override
            void encode(List<BadRow> rows, OutputStream out) throws IOException {
                JsonLinesEncoder.writeRejects(rows, out);
            }
        };
    }
}
