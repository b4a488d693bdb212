package dev.millrace.operators.files;

import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.io.Input;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** A file, or a pipe that stands in for one. */
record FileInput(String name, Path path, @Nullable Pipe pipe, boolean follows) implements Input {
    private static final int BUFFER_BYTES = 1 << 16;

    static FileInput of(Path path) {
        return new FileInput(
                path.toString(),
                path,
                Files.isRegularFile(path) ? null : new Pipe(() -> new FileInputStream(path.toFile())),
                false);
    }

    static FileInput standard() {
        return new FileInput("standard input", Path.of("/dev/stdin"), new Pipe(() -> System.in), false);
    }

    /** The same file, read on as it grows. */
    FileInput followed() {
        if (pipe != null || Formats.isGzip(name)) {
            throw new PipelineException("'follow' needs a plain file, which " + name + " is not");
        }
        return new FileInput(name, path, null, true);
    }

    @Override
    public boolean isRepeatable() {
        return pipe == null && !follows;
    }

    @Override
    public Optional<Path> plainFile() {
        return Optional.of(path).filter(_ -> isRepeatable() && !Formats.isGzip(name));
    }

    @Override
    public InputStream peek() throws IOException {
        return decompress(pipe == null ? Files.newInputStream(path) : pipe.peek());
    }

    @Override
    public InputStream open(Runnable beforeWaiting) throws IOException {
        return decompress(
                pipe != null
                        ? pipe.open(beforeWaiting)
                        : follows ? new Follower(path, beforeWaiting) : Files.newInputStream(path));
    }

    private InputStream decompress(InputStream raw) throws IOException {
        try {
            return Formats.isGzip(name) ? new GZIPInputStream(raw, BUFFER_BYTES) : raw;
        } catch (IOException problem) {
            raw.close();
            throw problem;
        }
    }
}
