package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.batch.Column;
import dev.millrace.engine.checkpoint.State;
import java.util.List;

/** One or more measures of a rolling step, for all keys of a shard. */
interface Roller extends AutoCloseable {
    /** Gives a column for each reading of its measures. */
    List<Column> roll(KeyedBatch rows);

    /** A measure of how much it holds. */
    long cells();

    /** Keeps the listed keys, in ascending order, and numbers them anew from zero. */
    void retain(int[] kept);

    void persist(State state);

    @Override
    void close();
}
