package dev.millrace.perf;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The cases over keyed rows in event time: their seeded rows, and the answer by plain maps. Each result is turned into a
 * score, and systems must agree on the number of results and the sum of the scores.
 */
public final class StreamCase {
    public static final List<String> NAMES = List.of("windows-10k", "windows-1m", "hop-window", "sessions", "join");

    public static final long TUMBLE_MS = 1000;
    public static final long HOP_SIZE_MS = 10_000;
    public static final long HOP_EVERY_MS = 2000;
    public static final long SESSION_GAP_MS = 10_000;
    public static final long JOIN_REACH_MS = 500;

    /** A system that goes over the rows again in one job moves them on by this much, which keeps the passes apart. */
    public static final long PASS_MS = 1_000_000;

    public static final int ROWS = 4_000_000;

    public final String name;
    public final long disorderMs;
    public final long[] timesMs = new long[ROWS];
    public final int[] keys = new int[ROWS];
    public final double[] values = new double[ROWS];

    /** The text of each key, in the cases that have string keys. */
    public final String[] names;

    private final Tally expected = new Tally();

    /** The number of results and the sum of their scores. */
    public static final class Tally {
        private final LongAdder results = new LongAdder();
        private final DoubleAdder total = new DoubleAdder();

        public void add(long count, double scores) {
            results.add(count);
            total.add(scores);
        }

        public void reset() {
            results.reset();
            total.reset();
        }

        void check(Tally once, int passes) {
            if (results.sum() != passes * once.results.sum()
                    || !(Math.abs(total.sum() / passes / once.total.sum() - 1) < 1e-9)) {
                throw new IllegalStateException(results + " results with a score of " + total + ", in place of "
                        + passes + " times " + once.results + " and " + once.total);
            }
        }
    }

    /** In the join, even rows are the left side and odd rows the right. */
    public StreamCase(String name) {
        this.name = name;
        boolean tumbles = name.startsWith("windows");
        int keyCount = name.equals("windows-1m") ? 1_000_000 : name.equals("windows-10k") ? 10_000 : 100_000;
        int rowsPerMs = tumbles ? 1000 : name.equals("sessions") ? 20 : name.equals("join") ? 200 : 100;
        disorderMs = tumbles ? 0 : 100;
        SplittableRandom random = new SplittableRandom(1);
        for (int row = 0; row < ROWS; row++) {
            timesMs[row] = HOP_SIZE_MS + row / rowsPerMs - random.nextLong(disorderMs + 1);
            // As in an auction, half of the bids go to a few hot items.
            keys[row] = random.nextInt(name.equals("hop-window") && random.nextBoolean() ? keyCount / 100 : keyCount);
            values[row] = random.nextDouble(100);
        }
        names = IntStream.range(0, tumbles ? 0 : keyCount)
                .mapToObj(key -> "item-" + key)
                .toArray(String[]::new);
        workOutExpected(keyCount);
    }

    public static double windowScore(long count, double mean, double min, double max) {
        return count * max + mean - min;
    }

    public static double countScore(long count, long lengthMs) {
        return (double) count * count + (double) lengthMs;
    }

    private void workOutExpected(int keyCount) {
        List<List<Integer>> rowsOfKey = IntStream.range(0, keyCount)
                .<List<Integer>>mapToObj(_ -> new ArrayList<>(2))
                .toList();
        IntStream.range(0, ROWS).forEach(row -> rowsOfKey.get(keys[row]).add(row));
        for (List<Integer> rows : rowsOfKey) {
            rows.sort(Comparator.comparingLong(row -> timesMs[row]));
            switch (name) {
                case "hop-window" -> expectHops(rows);
                case "sessions" -> expectSessions(rows);
                case "join" -> expectPairs(rows);
                default ->
                    rows.stream()
                            .collect(Collectors.groupingBy(
                                    row -> timesMs[row] / TUMBLE_MS, Collectors.summarizingDouble(row -> values[row])))
                            .values()
                            .forEach(window -> expected.add(
                                    1,
                                    windowScore(
                                            window.getCount(), window.getAverage(), window.getMin(), window.getMax())));
            }
        }
    }

    private void expectHops(List<Integer> rows) {
        Map<Long, Long> counts = new HashMap<>();
        for (int row : rows) {
            for (long back = 0; back < HOP_SIZE_MS / HOP_EVERY_MS; back++) {
                counts.merge(timesMs[row] / HOP_EVERY_MS - back, 1L, Long::sum);
            }
        }
        counts.values().forEach(count -> expected.add(1, countScore(count, HOP_SIZE_MS)));
    }

    private void expectSessions(List<Integer> rows) {
        for (int first = 0, next = 1; first < rows.size(); next++) {
            if (next == rows.size() || timesMs[rows.get(next)] - timesMs[rows.get(next - 1)] >= SESSION_GAP_MS) {
                expected.add(
                        1,
                        countScore(
                                next - first, timesMs[rows.get(next - 1)] + SESSION_GAP_MS - timesMs[rows.get(first)]));
                first = next;
            }
        }
    }

    private void expectPairs(List<Integer> rows) {
        for (int left : rows) {
            for (int right : rows) {
                if (left % 2 == 0 && right % 2 == 1 && Math.abs(timesMs[right] - timesMs[left]) <= JOIN_REACH_MS) {
                    expected.add(1, values[left] * values[right]);
                }
            }
        }
    }

    /** A workload that adds its results to a tally. The job gives the time at which it read its first row. */
    public Workload workload(Tally tally, Job job, AutoCloseable resources) {
        return new JobWorkload(job, ROWS, tally::reset, passes -> tally.check(expected, passes), resources);
    }
}
