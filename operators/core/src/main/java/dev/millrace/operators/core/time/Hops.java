package dev.millrace.operators.core.time;

import dev.millrace.engine.data.Timestamps;

/**
 * Windows of one size that start at regular times. Time is cut into panes wherever a window starts or ends, which is
 * twice in a step at most, so every window is a whole number of panes.
 */
record Hops(long sizeNs, long everyNs, long offsetNs) {
    /** So that a slip of a unit is refused, where it would flood the output. */
    static final long MOST_WINDOWS_PER_ROW = 1_000_000;

    /** Whether each window is one pane and shares it with no other. */
    boolean areApart() {
        return sizeNs <= everyNs;
    }

    /** The start of the last window that starts at or before a time. */
    long lastStart(long time) {
        return Timestamps.plus(
                time, -Math.floorMod(Math.floorMod(time, everyNs) - Math.floorMod(offsetNs, everyNs), everyNs));
    }

    long paneStart(long time) {
        long start = lastStart(time);
        return time - start < sizeNs % everyNs ? start : start + sizeNs % everyNs;
    }

    long paneEnd(long paneStart) {
        long start = lastStart(paneStart);
        return Timestamps.plus(start, paneStart == start && sizeNs % everyNs > 0 ? sizeNs % everyNs : everyNs);
    }

    /** The start of the first window that ends after a time. If that is after the time too, the time lies in a gap. */
    long firstStartEndingAfter(long time) {
        return lastStart(Timestamps.plus(time, -sizeNs)) + everyNs;
    }

    long end(long start) {
        return Timestamps.plus(start, sizeNs);
    }
}
