package dev.millrace.engine.graph;

import dev.millrace.engine.batch.Outcome;

/**
 * A source's way out. Whatever sends a batch blocks while downstream is busy, and throws an unchecked exception, which
 * the source lets pass, once no more rows are wanted.
 */
public interface Emitter extends RowOutput {
    /** Sends rows that were gathered elsewhere, and takes them over. Unlike the rest, it never throws. */
    void emit(Outcome rows);

    /** Flushes, and sends a {@link Signal.Barrier}. */
    void barrier(long id);
}
