package dev.millrace.operators.core.keyed;

import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** Sorts by 64-bit keys, with ties in their own order. */
public final class Ordering {
    private static final int MOST_INSERTED = 32;

    private Ordering() {}

    /** Sorts a range of an array by a key. */
    public static void sort(int[] items, int from, int to, IntToLongFunction key) {
        int[] unsorted = Arrays.copyOfRange(items, from, to);
        long[] keys = new long[unsorted.length];
        Arrays.setAll(keys, i -> key.applyAsLong(unsorted[i]));
        int[] order = of(keys);
        for (int i = 0; i < order.length; i++) {
            items[from + i] = unsorted[order[i]];
        }
    }

    /** The numbers from zero. */
    static int[] inTurn(int count) {
        int[] numbers = new int[count];
        for (int i = 0; i < count; i++) {
            numbers[i] = i;
        }
        return numbers;
    }

    /** The positions of the keys in ascending order. */
    public static int[] of(long[] keys) {
        int[] order = inTurn(keys.length);
        long least = Long.MAX_VALUE;
        long most = Long.MIN_VALUE;
        long differing = 0;
        boolean sorted = true;
        for (long key : keys) {
            sorted &= key >= most;
            differing |= key - keys[0];
            least = Math.min(least, key);
            most = Math.max(most, key);
        }
        if (sorted) {
            return order;
        }
        return keys.length <= MOST_INSERTED
                ? insert(keys, order)
                : byDigits(keys, order, least, Long.numberOfTrailingZeros(differing), bitsOf(most - least));
    }

    private static int bitsOf(long number) {
        return Long.SIZE - Long.numberOfLeadingZeros(number);
    }

    /** The keys, less the least, differ in the bits from {@code low} up to {@code high}. */
    private static int[] byDigits(long[] keys, int[] inTurn, long least, int low, int high) {
        // Where keys are spread evenly, as times are, one pass on their top bits leaves each next to its place.
        int top = Math.min(high - low, Math.min(bitsOf(keys.length), Short.SIZE));
        int[] spare = new int[keys.length];
        int mostAlike = distribute(keys, least, high - top, top, inTurn, spare);
        if (top == high - low || mostAlike <= MOST_INSERTED) {
            return top == high - low ? spare : insert(keys, spare);
        }
        int bits = Math.min(top, 11);
        int[] order = inTurn;
        for (int shift = low; shift < high; shift += bits) {
            distribute(keys, least, shift, bits, order, spare);
            int[] swapped = order;
            order = spare;
            spare = swapped;
        }
        return order;
    }

    private static int[] insert(long[] keys, int[] order) {
        for (int i = 1; i < order.length; i++) {
            int position = order[i];
            for (int at = i; at > 0 && keys[order[at - 1]] > keys[position]; at--) {
                order[at] = order[at - 1];
                order[at - 1] = position;
            }
        }
        return order;
    }

    /** Sorts by one digit, and gives the most keys that have the same. */
    private static int distribute(long[] keys, long least, int shift, int bits, int[] from, int[] to) {
        int mask = (1 << bits) - 1;
        int[] starts = new int[mask + 2];
        for (long key : keys) {
            starts[((int) ((key - least) >>> shift) & mask) + 1]++;
        }
        int mostAlike = 0;
        for (int digit = 0, start = 0; digit <= mask; digit++) {
            mostAlike = Math.max(mostAlike, starts[digit + 1]);
            start += starts[digit + 1];
            starts[digit + 1] = start;
        }
        for (int position : from) {
            to[starts[(int) ((keys[position] - least) >>> shift) & mask]++] = position;
        }
        return mostAlike;
    }
}
