package dev.millrace.lanes.cpu;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Elements;

/** Finds the greatest values of a line through a heap of their indices, which it builds in the result's memory. */
record Ranking(long values, DType type, long heap) {
    void keepGreatest(int length, int k) {
        for (int i = k - 1; i >= 0; i--) {
            sink(i, i, k);
        }
        long least = key(entry(0));
        for (int i = k; i < length; i++) {
            if (key(i) > least) {
                sink(i, 0, k);
                least = key(entry(0));
            }
        }
        for (int size = k - 1; size > 0; size--) {
            int worst = entry(0);
            sink(entry(size), 0, size);
            place(size, worst);
        }
    }

    /** Puts an index at a position, or below it, so that the worst entry is on top. */
    private void sink(int index, int position, int size) {
        int at = position;
        while (at < size / 2) {
            int child = 2 * at + 1;
            child += child + 1 < size && isWorse(entry(child + 1), entry(child)) ? 1 : 0;
            if (!isWorse(entry(child), index)) {
                break;
            }
            place(at, entry(child));
            at = child;
        }
        place(at, index);
    }

    private boolean isWorse(int a, int b) {
        long keyA = key(a);
        long keyB = key(b);
        return keyA < keyB || (keyA == keyB && a > b);
    }

    /** An integer that sorts as the value does, with NaN above all and both zeros equal. */
    private long key(int index) {
        long element = values / type.bytes() + index;
        if (!type.isFloat()) {
            return Elements.getLong(Raw.ALL, type, element);
        }
        long bits = Double.doubleToLongBits(Elements.getDouble(Raw.ALL, type, element) + 0.0);
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }

    private int entry(int position) {
        return Raw.ALL.get(JAVA_INT_UNALIGNED, heap + (long) position * Integer.BYTES);
    }

    private void place(int position, int index) {
        Raw.ALL.set(JAVA_INT_UNALIGNED, heap + (long) position * Integer.BYTES, index);
    }
}
