package dev.millrace.operators.core.keyed;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.checkpoint.State;
import org.jspecify.annotations.Nullable;

/**
 * The part of a keyed step that holds some key groups, on one lane. After each batch or watermark, it is asked for
 * output until it has none.
 *
 * <p>Each row of its input has a number in order of arrival. Its output has two more columns, by which the rows are
 * sorted, first one and then the other. The outputs of all shards are merged by those.
 */
public interface Shard extends AutoCloseable {
    /** Takes one or more rows, and copies what it keeps of them. */
    void accept(int input, Portion own);

    void advance(long watermark);

    /** The next batch of one or more rows, or null. */
    @Nullable
    Batch next();

    /** Saves its state when it has no output left, or restores it before any other call. */
    void persist(State state);

    @Override
    void close();

    /** The arrival numbers of a {@link Portion#copy}. */
    static Column arrivals(Batch rows) {
        return rows.columns().getLast();
    }
}
