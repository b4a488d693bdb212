package dev.millrace.operators.core.keyed;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Allocator;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** Columns of 64-bit integers. */
public final class Longs {
    private static final int MOST_INSERTED = 32;

    private Longs() {}

    public static Column column(Allocator pool, DType type, int rows, IntToLongFunction values) {
        Column column = Column.allocate(pool, Type.of(type), rows);
        MemorySegment data = column.data();
        for (int row = 0; row < rows; row++) {
            data.setAtIndex(JAVA_LONG_UNALIGNED, row, values.applyAsLong(row));
        }
        return column;
    }

    /** A copy of the first entries of an array. */
    public static Column column(Allocator pool, DType type, int rows, long[] values) {
        Column column = Column.allocate(pool, Type.of(type), rows);
        MemorySegment.copy(values, 0, column.data(), JAVA_LONG_UNALIGNED, 0, rows);
        return column;
    }

    public static long[] toArray(Column column) {
        return column.data().toArray(JAVA_LONG_UNALIGNED);
    }

    public static long get(Column column, int row) {
        return column.data().getAtIndex(JAVA_LONG_UNALIGNED, row);
    }

    /** Sorts a range of an array by a key, with ties in their own order. */
    public static void sort(int[] items, int from, int to, IntToLongFunction key) {
        int[] unsorted = Arrays.copyOfRange(items, from, to);
        long[] keys = new long[unsorted.length];
        Arrays.setAll(keys, i -> key.applyAsLong(unsorted[i]));
        int[] order = order(keys);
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

    /** The positions of the keys in ascending order, with ties in their own order. */
    public static int[] order(long[] keys) {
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
        if (keys.length <= MOST_INSERTED) {
            for (int i = 1; i < keys.length; i++) {
                for (int at = i; at > 0 && keys[order[at - 1]] > keys[i]; at--) {
                    order[at] = order[at - 1];
                    order[at - 1] = i;
                }
            }
            return order;
        }
        // A radix sort, on as many digits as the range has, with digits no larger than the input is worth.
        int bits = Math.clamp(Integer.SIZE - Integer.numberOfLeadingZeros(keys.length), 4, 11);
        int[] spare = new int[keys.length];
        for (int shift = Long.numberOfTrailingZeros(differing);
                shift < Long.SIZE - Long.numberOfLeadingZeros(most - least);
                shift += bits) {
            distribute(keys, least, shift, bits, order, spare);
            int[] swapped = order;
            order = spare;
            spare = swapped;
        }
        return order;
    }

    private static void distribute(long[] keys, long least, int shift, int bits, int[] from, int[] to) {
        int mask = (1 << bits) - 1;
        int[] starts = new int[mask + 2];
        for (long key : keys) {
            starts[((int) ((key - least) >>> shift) & mask) + 1]++;
        }
        for (int digit = 0; digit < mask; digit++) {
            starts[digit + 1] += starts[digit];
        }
        for (int position : from) {
            to[starts[(int) ((keys[position] - least) >>> shift) & mask]++] = position;
        }
    }
}
