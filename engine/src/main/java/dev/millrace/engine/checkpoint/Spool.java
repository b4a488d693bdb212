package dev.millrace.engine.checkpoint;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Output that waits in the state directory until a checkpoint covers it. Each checkpoint seals a segment, which is
 * deleted once it has been delivered. So a resumed run that finds its segment must see to the delivery.
 */
public final class Spool implements Closeable {
    /** Past this, the output waits for the delivery of the last segment, so a slow target slows the source. */
    private static final long MOST_BYTES_AHEAD = 64 << 20;

    private static final int BUFFER_BYTES = 1 << 16;

    /** The output between two checkpoints. The numbers of those that hold any count up from one. */
    public record Segment(long number, Path file, long bytes) {}

    /** Hands a segment to its target, durably. After a crash it is called again, and must add only what is missing. */
    public interface Delivery {
        void deliver(Segment segment) throws IOException;
    }

    private final Path directory;
    private final CRC32C checksum = new CRC32C();
    private final Semaphore delivered = new Semaphore(1);
    private @Nullable OutputStream stream;
    private @Nullable Segment undelivered;
    private long sealed;

    /** Takes its own part of the saved state, and drops whatever was spooled after that. */
    public Spool(OutputState state) throws IOException {
        directory = Disk.createDirectories(state.directory());
        if (state.saved().isPresent()) {
            StateReader in = state.saved().get();
            sealed = in.readLong();
            long bytes = in.readLong();
            long expected = in.readLong();
            if (bytes > 0 && Files.exists(file(sealed))) {
                try (Arena arena = Arena.ofConfined()) {
                    if (Disk.checksum(Disk.map(file(sealed), arena)) != expected) {
                        throw new DamagedException(file(sealed));
                    }
                }
                undelivered = new Segment(sealed, file(sealed), bytes);
            }
        }
        for (Path file : Disk.list(directory)) {
            if (undelivered == null || !file.equals(undelivered.file())) {
                Files.delete(file);
            }
        }
    }

    /** Delivers the resumed checkpoint's segment, unless that is known to be done. */
    public void redeliver(Delivery delivery) throws IOException {
        Segment segment = undelivered;
        if (segment != null) {
            delivery.deliver(segment);
            Files.delete(segment.file());
            undelivered = null;
        }
    }

    /** Where the open segment's bytes go, until it is sealed. */
    public OutputStream stream() throws IOException {
        if (stream == null) {
            stream = new BufferedOutputStream(
                    new CheckedOutputStream(
                            new FileOutputStream(file(sealed + 1).toFile()), checksum),
                    BUFFER_BYTES);
        }
        return stream;
    }

    /** Waits while the open segment is large and the last has not been delivered. */
    public void awaitRoom() throws IOException, InterruptedException {
        if (stream != null && delivered.availablePermits() == 0 && Files.size(file(sealed + 1)) > MOST_BYTES_AHEAD) {
            delivered.acquire();
            delivered.release();
        }
    }

    /** Ends the open segment, which the commit then delivers. */
    public Commit seal(StateWriter out, Delivery delivery) throws IOException {
        boolean empty = stream == null;
        close();
        sealed += empty ? 0 : 1;
        Segment segment = new Segment(out.keep(sealed), file(sealed), out.keep(empty ? 0 : Files.size(file(sealed))));
        out.keep(checksum.getValue());
        checksum.reset();
        if (empty) {
            return Commit.NONE;
        }
        delivered.acquireUninterruptibly();
        return Commit.publishing(
                () -> {
                    Disk.sync(segment.file());
                    Disk.sync(directory);
                },
                () -> {
                    delivery.deliver(segment);
                    Files.delete(segment.file());
                    delivered.release();
                });
    }

    private Path file(long number) {
        return directory.resolve("segment-" + number);
    }

    @Override
    public void close() throws IOException {
        try (OutputStream _ = stream) {
            stream = null;
        }
    }
}
