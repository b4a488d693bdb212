package dev.millrace.operators.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.checkpoint.Commit;
import dev.millrace.engine.checkpoint.Disk;
import dev.millrace.engine.checkpoint.OutputState;
import dev.millrace.engine.checkpoint.StateReader;
import dev.millrace.engine.checkpoint.StateWriter;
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
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that wait in a hidden file, which takes the target's place at the end. A checkpoint holds its length, and a
 * resumed run cuts it back to that.
 */
final class StagedFile implements Destination {
    private final OutputTarget target;
    /** Whether the file is compressed as it is written, which a header that changes at the end rules out. */
    private final boolean isFinalForm;

    private final Path file;
    private @Nullable OutputStream stream;
    private boolean prepared;
    private boolean saved;

    StagedFile(OutputTarget target, byte[] header, boolean appends, Optional<OutputState> state) throws IOException {
        this.target = target;
        isFinalForm = target.isFile() && (appends || !target.isGzip());
        // With checkpoints the name follows from the state directory, so that a run killed before its first leaves
        // nothing behind.
        String fresh = ".millrace-"
                + state.map(own -> UUID.nameUUIDFromBytes(
                                own.directory().toAbsolutePath().toString().getBytes(UTF_8)))
                        .orElseGet(StagedFile::randomName)
                + ".part";
        Optional<StateReader> resumed = state.flatMap(OutputState::saved);
        file = home(state).resolve(resumed.map(StateReader::readText).orElse(fresh));
        if (resumed.isPresent()) {
            resume(resumed.get().readBoolean(), resumed.get().readLong());
        } else {
            target.createStandIn(file);
            stream().write(header);
        }
    }

    private Path home(Optional<OutputState> state) throws IOException {
        if (target.isFile()) {
            return requireNonNull(target.resolved().getParent());
        }
        return state.isPresent()
                ? Files.createDirectories(state.get().directory())
                : Path.of(System.getProperty("java.io.tmpdir", "."));
    }

    private static UUID randomName() {
        return new UUID(
                ThreadLocalRandom.current().nextLong(),
                ThreadLocalRandom.current().nextLong());
    }

    private void resume(boolean wasPrepared, long length) throws IOException {
        saved = true;
        prepared = wasPrepared;
        if (prepared) {
            commit();
        } else if (!Files.exists(file) || Files.size(file) < length) {
            throw new IOException(
                    file
                            + ", which held the rows up to the checkpoint, is missing or cut short; put it back, or remove the state directory to start afresh");
        } else {
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                channel.truncate(length);
            }
        }
    }

    @Override
    public OutputStream stream() throws IOException {
        if (stream == null) {
            OutputStream raw = new FileOutputStream(file.toFile(), true);
            stream = isFinalForm ? target.encode(raw) : new BufferedOutputStream(raw, OutputTarget.BUFFER_BYTES);
        }
        return stream;
    }

    /** A gzip file is then whole, and the next stream adds another member to it. */
    private void closeStream() throws IOException {
        try (OutputStream _ = stream) {
            stream = null;
        }
    }

    @Override
    public Commit save(StateWriter out) throws IOException {
        closeStream();
        saved = true;
        out.keep(String.valueOf(file.getFileName()));
        out.keep(prepared);
        out.keep(prepared ? 0 : Files.size(file));
        if (prepared) {
            return Files.exists(file) ? Commit.publishing(this::syncName, this::commit) : Commit.NONE;
        }
        return Commit.syncing(() -> {
            Disk.sync(file);
            syncName();
        });
    }

    private void syncName() throws IOException {
        Disk.sync(requireNonNull(file.getParent()));
    }

    @Override
    public boolean isPrepared() {
        return prepared;
    }

    @Override
    public void prepare(byte[] finalHeader) throws IOException {
        closeStream();
        if (!isFinalForm || !target.isGzip()) {
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                channel.write(ByteBuffer.wrap(finalHeader), 0);
            }
        }
        if (!isFinalForm && target.isFile()) {
            target.createStandIn(compressed());
        }
        if (!isFinalForm) {
            try (OutputStream out = target.encode(
                    target.isFile() ? new FileOutputStream(compressed().toFile()) : target.openToAdd())) {
                Files.copy(file, out);
            }
        }
        if (target.isFile()) {
            Disk.sync(whole());
        }
        prepared = true;
    }

    private Path compressed() {
        return file.resolveSibling(file.getFileName() + ".gz");
    }

    private Path whole() {
        return isFinalForm ? file : compressed();
    }

    @Override
    public void commit() throws IOException {
        if (Files.exists(whole())) {
            Files.move(whole(), target.resolved(), StandardCopyOption.ATOMIC_MOVE);
            syncName();
        }
        Files.deleteIfExists(file);
    }

    @Override
    public void close() throws IOException {
        try {
            closeStream();
        } finally {
            if (!saved) {
                Files.deleteIfExists(file);
                Files.deleteIfExists(compressed());
            }
        }
    }
}
