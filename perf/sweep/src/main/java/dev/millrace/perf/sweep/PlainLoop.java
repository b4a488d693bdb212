package dev.millrace.perf.sweep;

import java.lang.foreign.MemorySegment;

/** A hand-written loop over arrays of its own, compiled for one element type and one width. */
public interface PlainLoop extends Runnable {
    MemorySegment x();

    MemorySegment y();

    MemorySegment results();

    /** A row of its arrays, as a record of {@code x} and {@code y}. */
    Record input(int row);

    /** Works on one such record, in place of the first row, and gives a record of its {@code result}. */
    Record apply(Record row);
}
