package dev.millrace.operators.core.keyed;

import dev.millrace.engine.checkpoint.State;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * The watermark of a step that may end a key with rows at the time of its last one, and so must wait for that key. It is
 * worked out only once as many rows have come as there are keys, which keeps its cost constant for each row.
 */
public final class HeldTime {
    private long watermark = Long.MIN_VALUE;
    private long rowsSince;

    public void count(int rows) {
        rowsSince += rows;
    }

    /** It waits for the keys that {@code waitsFor} holds for. */
    public long watermark(long ofInputs, KeyedRows lastRows, int keys, IntPredicate waitsFor) {
        if (rowsSince >= keys) {
            watermark = IntStream.range(0, keys)
                    .filter(waitsFor)
                    .mapToLong(lastRows::time)
                    .reduce(ofInputs, Math::min);
            rowsSince = 0;
        }
        return watermark;
    }

    public void persist(State state) {
        watermark = state.keep(watermark);
    }
}
