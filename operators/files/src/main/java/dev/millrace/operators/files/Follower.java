package dev.millrace.operators.files;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A file that has no end: at its end, a read waits for it to grow. */
final class Follower extends InputStream {
    private static final int FIRST_POLL_MS = 10;

    /** The pause grows while the file is still, so that a service with many such files can rest. */
    private static final int LONGEST_POLL_MS = 250;

    private final Path path;
    private final Runnable beforeWaiting;
    private final FileChannel file;
    private final @Nullable Object identity;

    Follower(Path path, Runnable beforeWaiting) throws IOException {
        this.path = path;
        this.beforeWaiting = beforeWaiting;
        identity = identity();
        file = FileChannel.open(path);
    }

    private @Nullable Object identity() throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) == 1 ? one[0] & 0xff : -1;
    }

    @Override
    public int read(byte[] to, int offset, int length) throws IOException {
        for (long waitedMs = 0; ; ) {
            // Asked before the read, so that the last bytes of a file that is then moved away are not missed.
            boolean replaced = !Files.exists(path) || !Objects.equals(identity(), identity);
            int count = file.read(ByteBuffer.wrap(to, offset, length));
            if (count >= 0) {
                return count;
            }
            if (replaced || file.size() < file.position()) {
                throw new IOException(
                        "it was " + (replaced ? "moved or replaced" : "truncated") + " while it was being followed");
            }
            beforeWaiting.run();
            try {
                int pauseMs = Math.clamp(waitedMs / 10, FIRST_POLL_MS, LONGEST_POLL_MS);
                Thread.sleep(pauseMs);
                waitedMs += pauseMs;
            } catch (InterruptedException _) {
                throw new InterruptedIOException("the wait for more was interrupted");
            }
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
