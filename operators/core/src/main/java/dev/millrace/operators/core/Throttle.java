package dev.millrace.operators.core;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.operators.core.keyed.OneBatchOperator;
import java.util.List;

/** Paces a stream. Time lost while waiting for either side is not made up in a burst. */
public record Throttle(double rowsPerSecond) implements ForwardingStep {
    private static final long TICK_NS = 5_000_000;

    @Override
    public Schema schema(List<Schema> inputs) {
        if (!(rowsPerSecond > 0)) {
            throw new PipelineException("the rate must be above zero rows a second");
        }
        return inputs.getFirst();
    }

    @Override
    public Operator open(StepContext context) {
        return new OneBatchOperator() {
            private final long rowsPerTick = Math.max(1, (long) (rowsPerSecond * TICK_NS / 1e9));
            private boolean started;
            private long dueNs;

            @Override
            public long delayNs(long nowNs) {
                return started ? dueNs - nowNs : 0;
            }

            @Override
            public Outcome poll(long nowNs) {
                Batch released = held.take(rowsPerTick);
                // Lateness of a few ticks is the timer's, and is made up so that the rate holds.
                long fromNs = started && nowNs - dueNs < 4 * TICK_NS ? dueNs : nowNs;
                dueNs = fromNs + (long) Math.min(released.rows() * 1e9 / rowsPerSecond, Long.MAX_VALUE / 4.0);
                started = true;
                return Outcome.of(released);
            }
        };
    }
}
