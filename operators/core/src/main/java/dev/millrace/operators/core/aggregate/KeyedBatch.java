package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.batch.Batch;
import dev.millrace.operators.core.keyed.KeyRuns;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** A batch as the rollers of a shard take it. The arrays may be longer than it. */
final class KeyedBatch {
    final Batch batch;
    final int size;
    final int[] keyOfRow;

    /** How many keys the shard has. */
    final int keys;

    /** The rows that start a known key afresh. */
    final BitSet restarts;

    /** The most rows that each one's window holds, itself included. */
    final int[] lengths;

    private @Nullable KeyRuns runs;

    KeyedBatch(Batch batch, int[] keyOfRow, int keys, BitSet restarts, int[] lengths) {
        this.batch = batch;
        size = batch.rows();
        this.keyOfRow = keyOfRow;
        this.keys = keys;
        this.restarts = restarts;
        this.lengths = lengths;
    }

    /** Filters need each key's rows together, and heavy work gains from it in the cache. */
    KeyRuns runs() {
        runs = runs == null ? new KeyRuns(keyOfRow, size) : runs;
        return runs;
    }
}
