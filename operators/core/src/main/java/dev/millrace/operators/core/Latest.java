package dev.millrace.operators.core;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.operators.core.keyed.OneBatchOperator;
import java.util.Set;

/** Never holds its input back: while downstream is busy it keeps only the newest row, and counts the others. */
public record Latest() implements ForwardingStep {

    @Override
    public Set<Trait> traits() {
        return Set.of(Trait.FORWARDS_BATCHES, Trait.DROPS_STALE_ROWS);
    }

    @Override
    public Operator open(StepContext context) {
        return new OneBatchOperator() {
            @Override
            public boolean wants(int input) {
                return true;
            }

            @Override
            public void accept(int input, Batch batch) {
                context.count("stale rows dropped", held.rows() + batch.rows() - 1L);
                held.hold(batch);
                held.skip(batch.rows() - 1);
            }

            @Override
            public Outcome poll(long nowNs) {
                return Outcome.of(held.take(1));
            }
        };
    }
}
