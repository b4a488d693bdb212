package dev.millrace.operators.files;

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
record FileInput(String name, Path path, @Nullable Pipe pipe) implements Input {
    private static final int BUFFER_BYTES = 1 << 16;

    static FileInput of(Path path) {
        return new FileInput(
                path.toString(),
                path,
                Files.isRegularFile(path) ? null : new Pipe(() -> new FileInputStream(path.toFile())));
    }

    static FileInput standard() {
        return new FileInput("standard input", Path.of("/dev/stdin"), new Pipe(() -> System.in));
    }

    @Override
    public boolean isRepeatable() {
        return pipe == null;
    }

    @Override
    public Optional<Path> plainFile() {
        return Optional.of(path).filter(_ -> pipe == null && !Formats.isGzip(name));
    }

    @Override
    public InputStream peek() throws IOException {
        return decompress(pipe == null ? Files.newInputStream(path) : pipe.peek());
    }

    @Override
    public InputStream open(Runnable beforeWaiting) throws IOException {
        return decompress(pipe == null ? Files.newInputStream(path) : pipe.open(beforeWaiting));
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
