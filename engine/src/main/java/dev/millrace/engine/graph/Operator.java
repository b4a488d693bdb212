package dev.millrace.engine.graph;

import dev.millrace.engine.batch.Batch;

/**
 * The running state of an {@link OperatorStep}. One lane makes every call, and none may block. The runtime polls only
 * when downstream has room, so an operator does one batch's worth of work at a time.
 */
public interface Operator extends AutoCloseable {
    /** Whether to go on with an input. Its bad rows pass at the same moments, which keeps them in row order. */
    default boolean wants(int input) {
        return !hasOutput();
    }

    /** Takes over a batch of at least one row. */
    void accept(int input, Batch batch);

    /** An input has ended. */
    default void finish(int input) {}

    /** Whether {@link #poll} has work to do. */
    boolean hasOutput();

    /** How long to wait before the next poll. */
    default long delayNs(long nowNs) {
        return 0;
    }

    /** The next batch, which may have no rows. The caller takes it over. */
    Batch poll(long nowNs);

    /** Whether the rest of the input is not needed. */
    default boolean isSatisfied() {
        return false;
    }

    /** Releases whatever is held. */
    @Override
    void close();
}
