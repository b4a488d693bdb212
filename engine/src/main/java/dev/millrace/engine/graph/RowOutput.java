package dev.millrace.engine.graph;

import dev.millrace.engine.batch.BatchBuilder;

/** Where a reader puts its rows, one at a time or in runs. */
public interface RowOutput {
    StepContext context();

    /** The batch being gathered. */
    BatchBuilder rows();

    /** Sends what has been gathered. Call it before waiting for input. */
    void flush();

    /** Ends rows from consecutive positions, and sends the batch if it is full. */
    default void endRows(int count, long position) {
        rows().endRows(count, position);
        if (rows().isFull()) {
            flush();
        }
    }

    default void reject(long position, String reason, String text) {
        rows().reject(position, reason, text);
        if (rows().isFull()) {
            flush();
        }
    }
}
