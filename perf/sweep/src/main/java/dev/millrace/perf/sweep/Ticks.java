package dev.millrace.perf.sweep;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Rows of a time, a key and some values, as a plain loop holds them. */
final class Ticks {
    static final long MILLISECOND = 1_000_000;
    static final int LEVELS = 100;
    static final Duration DISORDER = Duration.ofMillis(5);

    final int count;
    final int width;
    final long[] times;
    final Object[] keys;
    final double[] values;

    Ticks(long[] times, Object[] keys, double[] values) {
        this.times = times;
        this.keys = keys;
        this.values = values;
        count = times.length;
        width = values.length / count;
    }

    /** Ten to the millisecond and a little out of order. The values are small whole numbers, which every type holds exactly. */
    static Ticks seeded(int count, int keyCount, boolean textKeys, int width) {
        SplittableRandom random = new SplittableRandom(1);
        Object[] names = LongStream.range(0, keyCount)
                .<Object>mapToObj(key -> textKeys ? "sensor-" + key : key)
                .toArray(Object[]::new);
        return new Ticks(
                LongStream.range(0, count)
                        .map(row -> DISORDER.toNanos() + row * MILLISECOND / 10 - random.nextLong(DISORDER.toNanos()))
                        .toArray(),
                random.ints(count, 0, keyCount).mapToObj(key -> names[key]).toArray(Object[]::new),
                random.ints((long) count * width, 0, LEVELS).asDoubleStream().toArray());
    }

    /** The positions of the rows in time order. */
    List<Integer> byTime() {
        return IntStream.range(0, count)
                .boxed()
                .sorted(Comparator.comparingLong(row -> times[row]))
                .toList();
    }
}
