package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.state.Words;
import java.util.concurrent.ThreadLocalRandom;

/** Quantiles of f64 values, which are kept as keys that sort as integers. */
final class Ranks {
    private Ranks() {}

    static boolean isMissing(long bits) {
        return Double.isNaN(Double.longBitsToDouble(bits));
    }

    /** The key of a value's bits, or the other way round. */
    static long key(long bits) {
        return bits ^ (bits >> 63 >>> 1);
    }

    /** NumPy's linear interpolation between two values. An infinite end gives an infinity. */
    static double between(long lowerKey, long upperKey, double share) {
        double a = Double.longBitsToDouble(key(lowerKey));
        double b = Double.longBitsToDouble(key(upperKey));
        if (share == 0) {
            return a;
        }
        return !Double.isFinite(b - a)
                ? a * (1 - share) + b * share
                : share < 0.5 ? a + (b - a) * share : b - (b - a) * (1 - share);
    }

    /** A quantile of one or more keys, from a {@link Words#origin} on. It reorders them. */
    static double quantile(long first, long count, double fraction) {
        double position = fraction * (count - 1);
        long ranked = first + (long) position;
        select(first, first + count, ranked);
        long next = Long.MAX_VALUE;
        for (long word = ranked + 1; word < first + count; word++) {
            next = Math.min(next, Words.read(word));
        }
        return between(Words.read(ranked), next, position - (long) position);
    }

    /** Gives a word the key that sorting would, with none less after it. Pivots are random, so no input is slow. */
    private static void select(long first, long end, long wanted) {
        for (long from = first, to = end; to - from > 1; ) {
            long pivot = Words.read(ThreadLocalRandom.current().nextLong(from, to));
            long middle = partition(from, to, pivot);
            if (wanted < middle) {
                to = middle;
            } else if (middle > from) {
                from = middle;
            } else {
                from = partition(from, to, pivot + 1);
                to = wanted < from ? from : to;
            }
        }
    }

    /** Moves the keys below a bound to the front, without a branch, and gives where they end. */
    private static long partition(long from, long to, long bound) {
        long end = from;
        for (long word = from; word < to; word++) {
            long key = Words.read(word);
            Words.write(word, Words.read(end));
            Words.write(end, key);
            long difference = key - bound;
            end += (difference ^ ((key ^ bound) & (difference ^ key))) >>> 63;
        }
        return end;
    }
}
