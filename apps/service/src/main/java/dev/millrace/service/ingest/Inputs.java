package dev.millrace.service.ingest;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.BadRow;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.checkpoint.Disk;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.plan.Plan;
import dev.millrace.engine.plan.Stage;
import dev.millrace.service.web.Call;
import dev.millrace.service.web.Refusal;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;

/** The inputs of one pipeline that take rows by POST. Their inboxes outlast its runs and its versions. */
public final class Inputs implements Closeable {
    private static final int MOST_BODY_BYTES = 16 << 20;
    private static final int MOST_UNREAD_BYTES = 32 << 20;

    /** The bodies that one input may be receiving at once, where even the smallest counts for something. */
    private static final int MOST_ARRIVING_BYTES = 64 << 20;

    private static final int LEAST_BODY_BYTES = 512 << 10;
    private static final int MOST_WAITING = 256;
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final int PROBLEMS_TOLD = 10;

    /** Unpacked rows take heap, and more readers than processors gain nothing. */
    private static final int MOST_READERS = Runtime.getRuntime().availableProcessors();

    private static final Semaphore READERS = new Semaphore(MOST_READERS, true);

    /** The answer to a request whose rows are safe. */
    public record Receipt(long accepted, long rejected, List<String> problems) {
        static Receipt of(Parcel parcel) {
            List<BadRow> bad = parcel.parts().stream()
                    .flatMap(part -> part.gaps().stream())
                    .map(Outcome.Gap::row)
                    .toList();
            return new Receipt(
                    parcel.parts().stream()
                            .mapToLong(part -> part.good().rows())
                            .sum(),
                    bad.size(),
                    bad.stream()
                            .limit(PROBLEMS_TOLD)
                            .map(row -> row.place() + ": " + row.reason())
                            .toList());
        }
    }

    private record Door(Stage stage, Uploads uploads, Inbox inbox, Semaphore arriving) {}

    private final Path directory;
    private final Consumer<String> onNotice;
    private final Map<String, Inbox> inboxes = new ConcurrentHashMap<>();
    private final Semaphore waiting = new Semaphore(MOST_WAITING);

    /** Taken before a place among all readers, so that a flood here puts little ahead of other pipelines' requests. */
    private final Semaphore ownReaders = new Semaphore(MOST_READERS, true);

    private volatile Map<String, Door> doors = Map.of();

    public Inputs(Path directory, Consumer<String> onNotice) {
        this.directory = directory;
        this.onNotice = onNotice;
    }

    /** Throws if two sources have one name. */
    public static List<String> namesIn(Plan plan) {
        Set<String> names = new LinkedHashSet<>();
        for (Stage stage : plan.stages()) {
            HttpSource source = HttpSource.in(stage.step()).orElse(null);
            if (source != null && !names.add(source.input())) {
                throw stage.last()
                        .label()
                        .mistake("each http source needs a name of its own, as in {http: {name: left}}");
            }
        }
        return List.copyOf(names);
    }

    /** Connects a plan's sources to their inboxes, unless an input that it lacks has rows which no checkpoint holds. */
    public synchronized void connect(Plan plan) throws IOException {
        refuseToAbandonRows(namesIn(plan));
        Map<String, Door> next = new HashMap<>();
        for (Stage stage : plan.stages()) {
            HttpSource source = HttpSource.in(stage.step()).orElse(null);
            if (source != null) {
                Inbox inbox = inbox(source.input());
                source.connect(inbox);
                next.put(
                        source.input(),
                        new Door(stage, source.uploads(), inbox, new Semaphore(MOST_ARRIVING_BYTES, true)));
            }
        }
        doors = next;
    }

    private void refuseToAbandonRows(List<String> kept) throws IOException {
        if (!Files.isDirectory(directory)) {
            return;
        }
        for (Path stored : Disk.list(directory)) {
            String name = String.valueOf(stored.getFileName());
            if (!kept.contains(name) && !inbox(name).isAllCommitted()) {
                throw Refusal.conflict("the input " + Messages.quote(name)
                        + " has acknowledged rows that are not yet processed, and the new version"
                        + " does not read it; stop posting and let them drain, or delete the pipeline");
            }
        }
    }

    private Inbox inbox(String name) throws IOException {
        if (!inboxes.containsKey(name)) {
            inboxes.put(name, new Inbox(directory.resolve(name), onNotice));
        }
        return requireNonNull(inboxes.get(name));
    }

    public long unreadBytes() {
        return inboxes.values().stream().mapToLong(Inbox::unreadBytes).sum();
    }

    /** Returns once the rows are on disk. While the pipeline is behind, the body is left with the client. */
    public Receipt post(Call call) throws IOException, InterruptedException {
        Map<String, Door> open = doors;
        String name = call.query("input")
                .text("input", open.size() == 1 ? open.keySet().iterator().next() : HttpSource.DEFAULT_INPUT);
        Door door = open.get(name);
        if (door == null) {
            throw Refusal.notFound(
                    open.isEmpty()
                            ? "the pipeline does not read http"
                            : Messages.reason(Messages.unknown("input", name, new TreeSet<>(open.keySet()))));
        }
        String format = door.uploads().formatOf(call.header("Content-Type"));
        int weight = Math.max(LEAST_BODY_BYTES, call.bodyBytes(MOST_BODY_BYTES));
        admit(door, weight);
        try {
            return store(name, door, format, call.body(MOST_BODY_BYTES), call.header("Content-Encoding"));
        } finally {
            door.arriving().release(weight);
        }
    }

    private void admit(Door door, int weight) throws InterruptedException {
        long deadlineNs = System.nanoTime() + PATIENCE.toNanos();
        if (waiting.tryAcquire()) {
            try {
                if (door.arriving().tryAcquire(weight, PATIENCE.toNanos(), TimeUnit.NANOSECONDS)) {
                    if (door.inbox().awaitUnreadBelow(MOST_UNREAD_BYTES, deadlineNs)) {
                        return;
                    }
                    door.arriving().release(weight);
                }
            } finally {
                waiting.release();
            }
        }
        throw Refusal.busy("the pipeline is behind, and has taken none of these rows; send them again later");
    }

    private Receipt store(String name, Door door, String format, byte[] body, String encoding)
            throws IOException, InterruptedException {
        Parcel parcel;
        long position;
        ownReaders.acquire();
        READERS.acquireUninterruptibly();
        try {
            parcel = body.length == 0
                    ? new Parcel(List.of(), List.of())
                    : door.uploads()
                            .read(
                                    "request " + Instant.now().truncatedTo(ChronoUnit.MILLIS),
                                    format,
                                    unpack(body, encoding),
                                    door.stage());
            position = append(name, parcel.toBytes());
        } finally {
            READERS.release();
            ownReaders.release();
        }
        door.inbox().sync(position);
        return Receipt.of(parcel);
    }

    private synchronized long append(String name, byte[] record) throws IOException {
        Door door = doors.get(name);
        if (door == null) {
            throw Refusal.unavailable("the input has just been closed, and has taken none of these rows");
        }
        return door.inbox().append(record);
    }

    private static byte[] unpack(byte[] body, String encoding) {
        if (encoding.isEmpty() || encoding.equalsIgnoreCase("identity")) {
            return body;
        }
        if (!encoding.equalsIgnoreCase("gzip")) {
            throw Refusal.unsupported("the only Content-Encoding is gzip, not " + Messages.quote(encoding));
        }
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(body))) {
            byte[] unpacked = in.readNBytes((int) Gathering.MOST_BYTES + 1);
            if (unpacked.length > Gathering.MOST_BYTES) {
                throw Gathering.tooLarge();
            }
            return unpacked;
        } catch (IOException problem) {
            throw Refusal.invalid("the body is not valid gzip: " + Messages.reason(problem));
        }
    }

    @Override
    public synchronized void close() throws IOException {
        doors = Map.of();
        for (Inbox inbox : inboxes.values()) {
            inbox.close();
        }
        inboxes.clear();
    }
}
