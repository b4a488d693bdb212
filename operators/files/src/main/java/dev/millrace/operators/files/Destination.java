package dev.millrace.operators.files;

import dev.millrace.engine.graph.Extent;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of one output. They are either staged in a hidden file that takes the target's place on commit, or go
 * straight to the target as they come.
 */
final class Destination {
    private static final int BUFFER_BYTES = 1 << 16;

    private final OutputTarget target;
    private final Deque<Path> temporaries = new ArrayDeque<>();
    private final OutputStream stream;
    private @Nullable Path staged;

    /** Where the output waits whole, in a format whose header is known only at the end. */
    private @Nullable Path spool;

    /** With {@code appends}, the format is whole after every write. */
    Destination(OutputTarget target, byte[] header, boolean appends, Extent extent) throws IOException {
        this.target = target;
        boolean needsHeader = true;
        if (!appends) {
            spool = temporary();
            stream = buffer(new FileOutputStream(spool.toFile()));
        } else if (extent == Extent.FINITE || !target.isFile()) {
            stream = replacing();
        } else {
            needsHeader = target.continues(header);
            stream = encode(new FileOutputStream(target.path().toFile(), true));
        }
        if (needsHeader) {
            stream.write(header);
        }
    }

    OutputStream stream() {
        return stream;
    }

    /** Shows what was written to whoever reads the target as it grows. */
    void publish() throws IOException {
        if (temporaries.isEmpty()) {
            stream.flush();
        }
    }

    void prepare(byte[] finalHeader) throws IOException {
        stream.close();
        if (spool != null) {
            try (FileChannel file = FileChannel.open(spool, StandardOpenOption.WRITE)) {
                file.write(ByteBuffer.wrap(finalHeader), 0);
            }
            if (target.isFile() && !target.isGzip()) {
                staged = spool;
            } else {
                try (OutputStream out = replacing()) {
                    Files.copy(spool, out);
                }
            }
        }
        if (staged != null) {
            try (FileChannel file = FileChannel.open(staged, StandardOpenOption.WRITE)) {
                file.force(true);
            }
        }
    }

    void commit() throws IOException {
        if (staged != null) {
            Files.move(staged, target.resolved(), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    void close() throws IOException {
        try {
            stream.close();
        } finally {
            for (Path temporary : temporaries) {
                Files.deleteIfExists(temporary);
            }
        }
    }

    private OutputStream replacing() throws IOException {
        if (!target.isFile()) {
            return encode(target.openDevice());
        }
        staged = temporary();
        return encode(new FileOutputStream(staged.toFile()));
    }

    private Path temporary() throws IOException {
        temporaries.push(target.isFile() ? target.createSibling() : Files.createTempFile("millrace", ".spool"));
        return temporaries.getFirst();
    }

    private OutputStream encode(OutputStream raw) throws IOException {
        return buffer(target.isGzip() ? new GZIPOutputStream(raw, BUFFER_BYTES, true) : raw);
    }

    private static OutputStream buffer(OutputStream raw) {
        return new BufferedOutputStream(raw, BUFFER_BYTES);
    }
}
