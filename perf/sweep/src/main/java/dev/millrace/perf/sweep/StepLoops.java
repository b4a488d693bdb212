package dev.millrace.perf.sweep;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The steps as one would write them by hand, on the JDK's collections. Each gives the sum of its results. */
final class StepLoops {
    static final long WINDOW_NS = 5000 * Ticks.MILLISECOND;
    static final long GAP_NS = 150 * Ticks.MILLISECOND;
    static final int ROWS = 16;

    private static final AtomicLong NEWEST = new AtomicLong();

    private static final class Recent {
        final double[] ring;
        final double[] sums;
        int count;
        long time;

        Recent(int rows, int width) {
            ring = new double[rows * width];
            sums = new double[width];
        }
    }

    private StepLoops() {}

    static ToDoubleFunction<Ticks> named(String step) {
        return switch (step) {
            case "map" -> ticks -> each(ticks, x -> x * 2 + 1);
            case "filter" -> StepLoops::filter;
            case "limit, throttle" -> ticks -> each(ticks, x -> x);
            case "zip" -> ticks -> each(ticks, x -> x * (x + 1));
            case "merge" -> ticks -> each(ticks, x -> x) + each(ticks, x -> x + x);
            case "map of records" -> ticks -> each(ticks, Math::log1p);
            case "frame" -> StepLoops::framePeaks;
            case "explode" -> StepLoops::exploded;
            case "resample" -> Halving::sum;
            case "lookup" -> StepLoops::weighted;
            case "latest" -> StepLoops::latestNumber;
            case "sort" ->
                ticks -> ticks.byTime().stream()
                        .mapToDouble(row -> ticks.values[row])
                        .sum();
            case "tumbling window" -> ticks -> windowMeans(ticks, 1);
            case "hopping window" -> ticks -> windowMeans(ticks, 5);
            case "session window" -> StepLoops::sessionSquares;
            case "rolling mean" -> StepLoops::rollingMeans;
            case "running sum" -> ticks -> running(ticks, arrivals(ticks), Double::sum);
            case "ewma" -> ticks -> running(ticks, arrivals(ticks), (mean, x) -> 0.9 * mean + 0.1 * x);
            case "lag" -> StepLoops::lagged;
            case "keyed function" -> ticks -> running(ticks, ticks.byTime(), Double::sum);
            case "as-of join" -> ticks -> joined(ticks, true);
            case "interval join" -> ticks -> joined(ticks, false);
            default -> throw new IllegalArgumentException("there is no loop for " + step);
        };
    }

    private static Iterable<Integer> arrivals(Ticks ticks) {
        return IntStream.range(0, ticks.count)::iterator;
    }

    private static double each(Ticks ticks, DoubleUnaryOperator result) {
        double sum = 0;
        for (double value : ticks.values) {
            sum += result.applyAsDouble(value);
        }
        return sum;
    }

    private static double filter(Ticks ticks) {
        double[] kept = new double[ticks.count];
        int count = 0;
        for (double value : ticks.values) {
            if (value > 49) {
                kept[count++] = value;
            }
        }
        return Arrays.stream(kept, 0, count).sum();
    }

    private static double exploded(Ticks ticks) {
        double[] entries = new double[2 * ticks.count];
        for (int row = 0; row < ticks.count; row++) {
            entries[2 * row] = ticks.values[row];
            entries[2 * row + 1] = ticks.values[row] * ticks.values[row];
        }
        return Arrays.stream(entries).sum();
    }

    /** The table of {@code lookup}, by level. */
    static Map<Long, Double> weights() {
        return LongStream.range(0, Ticks.LEVELS)
                .boxed()
                .collect(Collectors.toMap(level -> level, level -> level % 7 + 0.5));
    }

    private static double weighted(Ticks ticks) {
        Map<Long, Double> weights = weights();
        return each(ticks, x -> x * requireNonNull(weights.get((long) x)));
    }

    /** Leaves each row's number where another thread could take it. */
    private static double latestNumber(Ticks ticks) {
        for (int row = 1; row <= ticks.count; row++) {
            NEWEST.setRelease(row);
        }
        return NEWEST.doubleValue();
    }

    private static double framePeaks(Ticks ticks) {
        Map<Object, Recent> frames = new HashMap<>();
        double sum = 0;
        for (int row = 0; row < ticks.count; row++) {
            Recent frame = frames.computeIfAbsent(ticks.keys[row], _ -> new Recent(ROWS, 1));
            frame.ring[frame.count++ % ROWS] = ticks.values[row];
            if (frame.count % ROWS == 0) {
                double peak = 0;
                for (double value : frame.ring) {
                    peak = Math.max(peak, value);
                }
                sum += peak;
            }
        }
        return sum;
    }

    /** A row lies in as many windows as there are steps to one. */
    private static double windowMeans(Ticks ticks, int steps) {
        TreeMap<Long, Map<Object, Recent>> open = new TreeMap<>();
        long every = WINDOW_NS / steps;
        double sum = 0;
        for (int row = 0; row < ticks.count; row++) {
            for (int back = 0; back < steps; back++) {
                Recent window = open.computeIfAbsent(ticks.times[row] / every - back, _ -> new HashMap<>())
                        .computeIfAbsent(ticks.keys[row], _ -> new Recent(0, ticks.width));
                window.count++;
                for (int i = 0; i < ticks.width; i++) {
                    window.sums[i] += ticks.values[row * ticks.width + i];
                }
            }
            long watermark = row + 1 == ticks.count ? Long.MAX_VALUE : ticks.times[row] - Ticks.DISORDER.toNanos();
            while (!open.isEmpty() && open.firstKey() * every + WINDOW_NS <= watermark) {
                for (Recent window :
                        requireNonNull(open.pollFirstEntry()).getValue().values()) {
                    sum += Arrays.stream(window.sums).sum() / window.count;
                }
            }
        }
        return sum;
    }

    private static double sessionSquares(Ticks ticks) {
        Map<Object, Recent> open = new HashMap<>();
        double sum = 0;
        for (int row : ticks.byTime()) {
            Recent session = open.computeIfAbsent(ticks.keys[row], _ -> new Recent(0, 0));
            if (ticks.times[row] - session.time >= GAP_NS) {
                sum += (double) session.count * session.count;
                session.count = 0;
            }
            session.count++;
            session.time = ticks.times[row];
        }
        return sum
                + open.values().stream()
                        .mapToDouble(session -> (double) session.count * session.count)
                        .sum();
    }

    private static double rollingMeans(Ticks ticks) {
        Map<Object, Recent> windows = new HashMap<>();
        double sum = 0;
        for (int row = 0; row < ticks.count; row++) {
            Recent recent = windows.computeIfAbsent(ticks.keys[row], _ -> new Recent(ROWS, ticks.width));
            int slot = recent.count++ % ROWS * ticks.width;
            for (int i = 0; i < ticks.width; i++) {
                double value = ticks.values[row * ticks.width + i];
                recent.sums[i] += value - recent.ring[slot + i];
                recent.ring[slot + i] = value;
                sum += recent.sums[i] / Math.min(ROWS, recent.count);
            }
        }
        return sum;
    }

    /** Keeps one number for each key, which starts as its first value, and adds up what it is after each row. */
    private static double running(Ticks ticks, Iterable<Integer> order, DoubleBinaryOperator next) {
        Map<Object, double[]> states = new HashMap<>();
        double sum = 0;
        for (int row : order) {
            double[] state = states.get(ticks.keys[row]);
            if (state == null) {
                state = new double[] {ticks.values[row]};
                states.put(ticks.keys[row], state);
            } else {
                state[0] = next.applyAsDouble(state[0], ticks.values[row]);
            }
            sum += state[0];
        }
        return sum;
    }

    private static double lagged(Ticks ticks) {
        Map<Object, double[]> last = new HashMap<>();
        double sum = 0;
        for (int row = 0; row < ticks.count; row++) {
            double[] before = last.computeIfAbsent(ticks.keys[row], _ -> new double[1]);
            sum += before[0] * ticks.values[row];
            before[0] = ticks.values[row];
        }
        return sum;
    }

    /** Pairs each row with those of its key in the gap before it, or with the last of them alone. */
    private static double joined(Ticks ticks, boolean lastOnly) {
        Map<Object, Deque<Integer>> recent = new HashMap<>();
        double sum = 0;
        for (int row : ticks.byTime()) {
            Deque<Integer> rights = recent.computeIfAbsent(ticks.keys[row], _ -> new ArrayDeque<>());
            while (!rights.isEmpty() && (lastOnly || ticks.times[rights.getFirst()] < ticks.times[row] - GAP_NS)) {
                rights.removeFirst();
            }
            rights.addLast(row);
            for (int right : rights) {
                sum += ticks.values[row] * ticks.values[right];
            }
        }
        return sum;
    }
}
