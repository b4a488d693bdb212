package dev.millrace;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.Events.Event;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;

/** Each keyed step against a naive version, for random keys, disorder, batch sizes and lane counts. */
class EventTimePropertyTest {
    record Closed(
            Instant window_start,
            Instant window_end,
            String key,
            long rows,
            double total,
            double low,
            double spread,
            String opening,
            int closing,
            long ids) {}

    record Rolled(
            int id,
            long rows,
            double total,
            double high,
            double spread,
            String opening,
            String previous,
            double smooth) {}

    record Pair(int id, int id_right, String note_right) {}

    record Seen(int count, String note) {}

    record Silence(int rows, String note, long at) {}

    record Reported(String key, int rows, String note, long at) {}

    record Window(long start, long end, List<Event> events) {}

    private static final Comparator<Event> BY_TIME =
            Comparator.comparingLong(Event::time).thenComparingInt(Event::id);

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 30));
    }

    private static Flow aggregate(Flow events, Windows windows) {
        return events.window(windows.by("key")
                        .compute("rows", "count()")
                        .compute("n", "count(value)")
                        .compute("total", "sum(value)")
                        .compute("low", "min(value)")
                        .compute("spread", "var(value)")
                        .compute("opening", "first(note)")
                        .compute("closing", "last(id)")
                        .compute("ids", "sum(id)"))
                .map("spread", "round(spread * n * n)");
    }

    private static List<Closed> close(Stream<Window> windows) {
        return windows.sorted(Comparator.comparingLong(Window::end)
                        .thenComparingInt(window -> window.events().stream()
                                .mapToInt(Event::id)
                                .min()
                                .orElseThrow()))
                .map(window -> {
                    List<Event> events =
                            window.events().stream().sorted(BY_TIME).toList();
                    double[] values = Events.values(events);
                    return new Closed(
                            Instant.ofEpochMilli(window.start()),
                            Instant.ofEpochMilli(window.end()),
                            events.getFirst().key(),
                            events.size(),
                            Arrays.stream(values).sum(),
                            Arrays.stream(values).min().orElse(Double.NaN),
                            Events.scaledVariance(values),
                            firstNote(events),
                            events.getLast().id(),
                            events.stream().mapToLong(Event::id).sum());
                })
                .toList();
    }

    private static String firstNote(List<Event> events) {
        return events.stream()
                .map(Event::note)
                .filter(note -> !note.isEmpty())
                .findFirst()
                .orElse("");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void hoppingWindows(int seed) {
        Events source = new Events(seed);
        List<Event> events = source.next();
        long size = source.random.nextInt(1, 50);
        long every = seed % 3 == 0 ? size : source.random.nextInt(3, 30);
        long offset = source.random.nextInt(-40, 40);
        Map<List<Object>, Window> windows = new HashMap<>();
        for (Event event : events) {
            for (long start = event.time() - Math.floorMod(event.time() - offset, every);
                    start + size > event.time();
                    start -= every) {
                Window empty = new Window(start, start + size, new ArrayList<>());
                windows.computeIfAbsent(List.of(start, event.key()), _ -> empty)
                        .events()
                        .add(event);
            }
        }
        Flow flow = aggregate(
                source.read(events),
                Windows.hop(ofMillis(size), ofMillis(every)).offset(ofMillis(offset)));
        assertThat(source.run(flow, Closed.class)).isEqualTo(close(windows.values().stream()));
    }

    /** Most batches lie in one window, the tables outgrow the cache, and each lane's results take many turns to merge. */
    @ParameterizedTest
    @CsvSource({"1, first", "3, first", "3, sum", "5, sum"})
    void longWindowsOfManyKeys(int lanes, String aggregate) {
        Random random = new Random(lanes);
        List<Event> events = IntStream.range(0, 250_000)
                .mapToObj(id -> new Event(
                        Instant.ofEpochMilli(id - random.nextInt(1500)), "k" + random.nextInt(150_000), id, 0, ""))
                .toList();
        Map<List<Object>, List<Event>> windows = events.stream()
                .collect(Collectors.groupingBy(
                        event -> List.of(Math.floorDiv(event.time(), 200_000), event.key()),
                        LinkedHashMap::new,
                        Collectors.toList()));
        List<Long> expected = windows.values().stream()
                .sorted(Comparator.comparingLong(
                        rows -> Math.floorDiv(rows.getFirst().time(), 200_000)))
                .map(rows -> aggregate.equals("first")
                        ? Collections.min(rows, BY_TIME).id()
                        : rows.stream().mapToLong(Event::id).sum())
                .toList();
        Flow flow = Pipeline.named("long")
                .read(Sources.from(Flux.fromIterable(events), Event.class).time("at", ofMillis(1500)))
                .window(Windows.tumble(ofSeconds(200)).by("key").compute("x", "i64(" + aggregate + "(id))"));
        try (Millrace engine = Engines.with(lanes, 10_000)) {
            assertThat(engine.flux(flow.select("x"), Long.class).collectList().block(Engines.PATIENCE))
                    .isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void sessions(int seed) {
        Events source = new Events(seed);
        List<Event> events = source.next();
        long gap = source.random.nextInt(1, 30);
        List<List<Event>> sessions = new ArrayList<>();
        Map<String, List<Event>> open = new HashMap<>();
        for (Event event : events.stream().sorted(BY_TIME).toList()) {
            if (!open.containsKey(event.key())
                    || event.time() - open.get(event.key()).getLast().time() >= gap) {
                sessions.add(new ArrayList<>());
                open.put(event.key(), sessions.getLast());
            }
            open.get(event.key()).add(event);
        }
        assertThat(source.run(aggregate(source.read(events), Windows.session(ofMillis(gap))), Closed.class))
                .isEqualTo(close(sessions.stream()
                        .map(rows -> new Window(
                                rows.getFirst().time(), rows.getLast().time() + gap, rows))));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void rolling(int seed) {
        Events source = new Events(seed);
        List<Event> events = source.next();
        int length = source.random.nextInt(1, 20);
        int back = source.random.nextInt(1, 7);
        long expire = seed % 3 == 0 ? 1_000_000 : source.random.nextInt(1, 80);
        Map<String, List<Event>> history = new HashMap<>();
        List<Rolled> expected = events.stream()
                .map(event -> {
                    List<Event> own = history.computeIfAbsent(event.key(), _ -> new ArrayList<>());
                    if (own.stream().allMatch(earlier -> event.time() - earlier.time() > expire)) {
                        own.clear();
                    }
                    own.add(event);
                    List<Event> last = own.subList(Math.max(0, own.size() - length), own.size());
                    double[] values = Events.values(last);
                    return new Rolled(
                            event.id(),
                            last.size(),
                            Arrays.stream(values).sum(),
                            Arrays.stream(values).max().orElse(Double.NaN),
                            Events.scaledVariance(values),
                            firstNote(last),
                            own.size() > back ? own.get(own.size() - 1 - back).note() : "none",
                            Arrays.stream(Events.values(own))
                                    .reduce((mean, x) -> 0.75 * mean + 0.25 * x)
                                    .orElse(Double.NaN));
                })
                .toList();
        Rolling rolling = Rolling.rows(length)
                .by("key")
                .expire(ofMillis(expire))
                .compute("rows", "count()")
                .compute("n", "count(value)")
                .compute("total", "sum(value)")
                .compute("high", "max(value)")
                .compute("spread", "var(value)")
                .compute("opening", "first(note)")
                .compute("previous", "lag(note, " + back + ", fill='none')")
                .compute("smooth", "ewma(value, 0.25)");
        assertThat(source.run(
                        source.read(events).rolling(rolling).map("spread", "round(spread * n * n)"), Rolled.class))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void joins(int seed) {
        Events source = new Events(seed);
        List<Event> left = source.next();
        List<Event> right = seed % 4 < 2 ? source.next() : left;
        boolean asOf = seed % 2 == 0;
        long low = asOf ? -source.random.nextInt(seed % 8 == 2 ? 100_000 : 40) : source.random.nextInt(-30, 10);
        long high = asOf ? 0 : low + source.random.nextInt(30);
        boolean keeps = source.random.nextBoolean();
        Map<String, List<Event>> byKey = right.stream().sorted(BY_TIME).collect(Collectors.groupingBy(Event::key));
        List<Pair> expected = left.stream()
                .sorted(BY_TIME)
                .flatMap(event -> {
                    List<Pair> pairs = byKey.getOrDefault(event.key(), List.of()).stream()
                            .filter(other -> other.time() - event.time() >= low && other.time() - event.time() <= high)
                            .map(other -> new Pair(event.id(), other.id(), other.note()))
                            .toList();
                    return pairs.isEmpty()
                            ? Stream.of(new Pair(event.id(), -1, "")).filter(_ -> keeps)
                            : asOf ? Stream.of(pairs.getLast()) : pairs.stream();
                })
                .toList();
        Flow lefts = source.read(left);
        Join join = (asOf ? Join.asOf(ofMillis(-low)) : Join.between(ofMillis(low), ofMillis(high))).by("key");
        Flow joined = lefts.join(
                seed % 4 == 3 ? lefts : source.read(lefts.pipeline(), right),
                keeps ? join.left().fill("id", -1) : join.inner());
        assertThat(source.run(joined, Pair.class)).isEqualTo(expected);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void sorting(int seed) {
        Events source = new Events(seed);
        List<Event> events = source.next();
        assertThat(source.run(source.read(events).sortByTime(), Event.class))
                .isEqualTo(events.stream().sorted(BY_TIME).toList());
    }

    /** Reporting a key that has fallen silent gives what a session window does. */
    @ParameterizedTest
    @MethodSource("seeds")
    void keyedStepsWithStateAndTimers(int seed) {
        Events source = new Events(seed);
        List<Event> events = source.next();
        long gap = source.random.nextInt(1, 30);
        KeyedFunction<Event, Seen, Silence> watch = new KeyedFunction<>() {
            @Override
            public void onRow(Event row, Key<Seen, Silence> key) {
                key.update(key.state()
                        .map(seen -> new Seen(seen.count() + 1, row.note().isEmpty() ? seen.note() : row.note()))
                        .orElse(new Seen(1, row.note())));
                key.setTimer(key.time().plusMillis(gap).minusNanos(1));
            }

            @Override
            public void onTimer(Key<Seen, Silence> key) {
                key.emit(new Silence(
                        key.state().orElseThrow().count(),
                        key.state().orElseThrow().note(),
                        key.time().plusNanos(1).toEpochMilli()));
                key.clear();
            }
        };
        Flow sessions = source.read(events)
                .window(Windows.session(ofMillis(gap))
                        .by("key")
                        .compute("rows", "count()")
                        .compute("note", "last(note)"))
                .map("rows", "i32(rows)")
                .map("at", "i64(window_end) // 1000000");
        assertThat(source.run(
                        source.read(events).process(List.of("key"), Event.class, Seen.class, Silence.class, watch),
                        Reported.class))
                .isSortedAccordingTo(Comparator.comparingLong(Reported::at))
                .extracting(Reported::toString)
                .hasSameSizeAs(source.run(sessions, Reported.class))
                .allMatch(source.run(sessions, Reported.class).stream()
                        .map(Reported::toString)
                        .collect(Collectors.toSet())::contains);
    }
}
