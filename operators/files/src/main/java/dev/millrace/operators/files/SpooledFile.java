package dev.millrace.operators.files;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.checkpoint.Commit;
import dev.millrace.engine.checkpoint.Disk;
import dev.millrace.engine.checkpoint.OutputState;
import dev.millrace.engine.checkpoint.Spool;
import dev.millrace.engine.checkpoint.StateReader;
import dev.millrace.engine.checkpoint.StateWriter;
import dev.millrace.engine.error.Messages;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that are added to a file at each checkpoint. The checkpoint holds the length of the file before that, so a
 * resumed run can tell how much of the addition was made. The file is never cut, as others may be following it.
 */
final class SpooledFile implements Destination {
    private final OutputTarget target;
    private final byte[] header;
    private final Spool spool;
    private @Nullable OutputStream stream;

    SpooledFile(OutputTarget target, byte[] header, OutputState state) throws IOException {
        this.target = target;
        ByteArrayOutputStream encoded = new ByteArrayOutputStream();
        try (OutputStream out = target.encode(encoded)) {
            out.write(header);
        }
        this.header = encoded.toByteArray();
        long before = state.saved().map(StateReader::readLong).orElse(0L);
        spool = new Spool(state);
        spool.redeliver(segment -> add(segment, before));
        if (target.continues(header)) {
            Files.write(target.path(), this.header);
        }
    }

    @Override
    public OutputStream stream() throws IOException {
        if (stream == null) {
            stream = target.encode(spool.stream());
        }
        return stream;
    }

    @Override
    public void endItem() throws IOException, InterruptedException {
        spool.awaitRoom();
    }

    @Override
    public Commit save(StateWriter out) throws IOException {
        close();
        long before = out.keep(length());
        return spool.seal(out, segment -> add(segment, before));
    }

    private long length() {
        return target.path().toFile().length();
    }

    /** A file that has been moved away, as by log rotation, is started again. */
    private void add(Spool.Segment segment, long before) throws IOException {
        long from = Math.min(before, length());
        try (InputStream addition = new SequenceInputStream(
                        new ByteArrayInputStream(from == 0 ? header : new byte[0]),
                        Files.newInputStream(segment.file()));
                OutputStream out = target.openToAdd();
                InputStream added = new FileInputStream(target.path().toFile())) {
            added.skipNBytes(from);
            while (added.available() > 0) {
                byte[] there = added.readNBytes(OutputTarget.BUFFER_BYTES);
                byte[] own = addition.readNBytes(there.length);
                if (!Arrays.equals(own, 0, own.length, there, 0, own.length)) {
                    throw new IOException(target.name() + " was changed by something else after its first "
                            + Messages.count(from, "byte") + "; move it away, or cut it to that length");
                }
            }
            addition.transferTo(out);
        }
        Disk.sync(target.path());
        Disk.sync(requireNonNull(target.resolved().getParent()));
    }

    @Override
    public void close() throws IOException {
        try (OutputStream _ = stream) {
            stream = null;
        }
    }
}
