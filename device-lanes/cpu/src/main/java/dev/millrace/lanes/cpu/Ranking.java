package dev.millrace.lanes.cpu;

import static dev.millrace.engine.memory.Unchecked.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.millrace.engine.data.DType;

/** Finds the greatest values of lines. A few are kept in order by insertion, and more in a heap with the worst on top. */
final class Ranking {
    private static final int MOST_INSERTED = 16;

    private final DType type;
    private final long[] keys;
    private final int[] indices;

    Ranking(DType type, int k) {
        this.type = type;
        keys = new long[k];
        indices = new int[k];
    }

    /** Writes the indices of a line's greatest values, best first. */
    void rank(long line, int length, long to) {
        if (keys.length <= MOST_INSERTED) {
            insertAll(line, length);
        } else {
            sortHeap(line, length);
        }
        for (int i = 0; i < indices.length; i++) {
            MEMORY.set(JAVA_INT_UNALIGNED, to + (long) i * Integer.BYTES, indices[i]);
        }
    }

    private void insertAll(long line, int length) {
        int last = keys.length - 1;
        for (int i = 0; i < length; i++) {
            long key = key(line, i);
            if (i <= last || key > keys[last]) {
                int at = Math.min(i, last);
                for (; at > 0 && key > keys[at - 1]; at--) {
                    place(at, keys[at - 1], indices[at - 1]);
                }
                place(at, key, i);
            }
        }
    }

    private void sortHeap(long line, int length) {
        int k = keys.length;
        for (int i = k - 1; i >= 0; i--) {
            sink(key(line, i), i, i, k);
        }
        for (int i = k; i < length; i++) {
            if (key(line, i) > keys[0]) {
                sink(key(line, i), i, 0, k);
            }
        }
        for (int size = k - 1; size > 0; size--) {
            int worst = indices[0];
            sink(keys[size], indices[size], 0, size);
            indices[size] = worst;
        }
    }

    /** Puts an entry at a position of the heap, or below it. */
    private void sink(long key, int index, int position, int size) {
        int at = position;
        while (at < size / 2) {
            int child = 2 * at + 1;
            child += child + 1 < size && isWorse(child + 1, keys[child], indices[child]) ? 1 : 0;
            if (!isWorse(child, key, index)) {
                break;
            }
            place(at, keys[child], indices[child]);
            at = child;
        }
        place(at, key, index);
    }

    private boolean isWorse(int position, long key, int index) {
        return keys[position] < key || (keys[position] == key && indices[position] > index);
    }

    /** An integer that sorts as the value does, with NaN above all and both zeros equal. */
    private long key(long line, int index) {
        long address = line + (long) index * type.bytes();
        if (!type.isFloat()) {
            return Raw.loadInteger(address, type.bytes()) & (type == DType.U8 ? 0xff : -1);
        }
        long bits = Double.doubleToLongBits(Raw.loadFloat(address, type.bytes()) + 0.0);
        return bits ^ (bits >> 63 >>> 1);
    }

    private void place(int position, long key, int index) {
        keys[position] = key;
        indices[position] = index;
    }
}
