package dev.millrace.engine.graph;

import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.batch.Outcome;

/**
 * A source's way out. Whatever sends a batch blocks while downstream is busy, and throws an unchecked exception, which
 * the source lets pass, once no more rows are wanted.
 */
public interface Emitter {
    StepContext context();

    /** The batch being gathered. */
    BatchBuilder rows();

    /** Sends what has been gathered. Call it before waiting for input. */
    void flush();

    /** Sends rows that were gathered elsewhere, and takes them over. Unlike the rest, it never throws. */
    void emit(Outcome rows);

    /** Flushes, and sends a {@link Signal.Barrier}. */
    void barrier(long id);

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
