package dev.millrace.engine.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.error.Messages;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * A state directory. A checkpoint is a directory of part files, and counts once it has a manifest. An empty file's name
 * tells the last checkpoint that had an irreversible effect, which no run may go back beyond.
 */
public record CheckpointStore(Path directory) {
    private static final String CHECKPOINT = "checkpoint-";
    private static final String COMMITTED = "committed-";
    private static final String MANIFEST = "manifest";
    private static final String PART = ".part";

    /** The newest whole checkpoint. Whatever came after it is removed, so the caller must hold the directory's lock. */
    public Checkpoint recover(Consumer<String> onNotice) throws IOException {
        long committed = ids(COMMITTED).stream().findFirst().orElse(0L);
        List<String> damage = new ArrayList<>();
        long oldestDamaged = 0;
        for (long id : ids(CHECKPOINT)) {
            if (id >= committed && Files.exists(path(CHECKPOINT, id).resolve(MANIFEST))) {
                try {
                    return settleOn(read(id), damage, onNotice);
                } catch (DamagedException | NoSuchFileException problem) {
                    damage.add(Messages.reason(problem));
                    oldestDamaged = id;
                }
            }
        }
        // Only the first checkpoint has the start as the one before it.
        if (committed > 0 || oldestDamaged > 1) {
            throw new IOException((damage.isEmpty() ? "checkpoint " + committed + " is missing" : damage.getFirst())
                    + (committed > 0
                            ? ", and going back further would repeat output that is already committed"
                            : ", and no earlier checkpoint is whole")
                    + ". Restore the directory from a copy, or remove it and the outputs to start afresh");
        }
        return settleOn(Checkpoint.NONE, damage, onNotice);
    }

    private Checkpoint settleOn(Checkpoint checkpoint, List<String> damage, Consumer<String> onNotice)
            throws IOException {
        if (!damage.isEmpty()) {
            onNotice.accept(damage.getFirst() + ", so the run goes back to "
                    + (checkpoint.id() == 0 ? "the start" : "checkpoint " + checkpoint.id()));
        }
        for (long id : ids(CHECKPOINT)) {
            if (id > checkpoint.id()) {
                remove(id);
            }
        }
        return checkpoint;
    }

    /** Opens a complete checkpoint, in order to resume from it. */
    @SuppressWarnings("MustBeClosedChecker") // The checkpoint closes the arena.
    public Checkpoint read(long id) throws IOException {
        Path manifest = path(CHECKPOINT, id).resolve(MANIFEST);
        StateReader in = Trailer.read(manifest, MemorySegment.ofArray(Files.readAllBytes(manifest)));
        boolean finished = in.readBoolean();
        boolean irreversible = in.readBoolean();
        Arena arena = Arena.ofShared();
        try {
            Map<String, Entry> entries = new TreeMap<>();
            for (int left = in.readInt(); left > 0; left--) {
                entries.putAll(PartFile.read(manifest.resolveSibling(in.readText() + PART), arena));
            }
            if (irreversible) {
                markCommitted(id);
            }
            return new Checkpoint(id, finished, entries, arena::close);
        } catch (IOException | RuntimeException problem) {
            arena.close();
            throw problem;
        }
    }

    /** Starts one process's share of a checkpoint. */
    public PartFile begin(long id, String part) throws IOException {
        return new PartFile(Files.createDirectories(path(CHECKPOINT, id)).resolve(part + PART));
    }

    /** Makes a checkpoint count, once its parts are durable, and removes all but it and the one before. */
    public void complete(long id, List<String> parts, boolean finished, boolean irreversible) throws IOException {
        for (String part : parts) {
            if (!Files.exists(path(CHECKPOINT, id).resolve(part + PART))) {
                throw new IOException(
                        "the part " + part + " was written somewhere else; all processes must share the directory");
            }
        }
        Disk.replace(path(CHECKPOINT, id).resolve(MANIFEST), Trailer.of(out -> {
            out.keep(finished);
            out.keep(irreversible);
            out.keep(parts.size());
            parts.forEach(out::keep);
        }));
        Disk.sync(directory);
        if (irreversible) {
            markCommitted(id);
        }
        for (long old :
                ids(CHECKPOINT).stream().filter(other -> other < id).skip(1).toList()) {
            remove(old);
        }
    }

    /** Gives back the space of a checkpoint that failed before it counted. */
    public void abandon(long id) throws IOException {
        if (Files.exists(path(CHECKPOINT, id))
                && !Files.exists(path(CHECKPOINT, id).resolve(MANIFEST))) {
            remove(id);
        }
    }

    /** The size of a checkpoint's files. */
    public long bytes(long id) throws IOException {
        return Disk.list(path(CHECKPOINT, id)).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    /** A directory for one output's own files. Its name is made from the key, which may be any text. */
    public Path outputDirectory(String key) {
        return directory.resolve("output-" + UUID.nameUUIDFromBytes(key.getBytes(UTF_8)));
    }

    private void markCommitted(long id) throws IOException {
        List<Long> marked = ids(COMMITTED);
        if (marked.isEmpty()) {
            Files.createFile(path(COMMITTED, id));
        } else {
            Files.move(path(COMMITTED, marked.getFirst()), path(COMMITTED, id), StandardCopyOption.ATOMIC_MOVE);
        }
        Disk.sync(directory);
    }

    private void remove(long id) throws IOException {
        Files.deleteIfExists(path(CHECKPOINT, id).resolve(MANIFEST));
        Disk.delete(path(CHECKPOINT, id));
    }

    /** Newest first. */
    private List<Long> ids(String prefix) throws IOException {
        return Disk.list(directory).reversed().stream()
                .map(file -> String.valueOf(file.getFileName()))
                .filter(name -> name.matches(prefix + "\\d{12}"))
                .map(name -> Long.valueOf(name.substring(prefix.length())))
                .toList();
    }

    private Path path(String prefix, long id) {
        return directory.resolve(String.format(Locale.ROOT, "%s%012d", prefix, id));
    }
}
