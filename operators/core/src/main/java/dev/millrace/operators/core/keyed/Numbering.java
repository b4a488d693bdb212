package dev.millrace.operators.core.keyed;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.StepContext;
import java.util.List;
import java.util.Set;

/** Adds each row's number in order of arrival, before the rows part ways. */
record Numbering() implements OperatorStep {
    @Override
    public Schema schema(List<Schema> inputs) {
        return inputs.getFirst().with(KeySplit.ARRIVAL, KeySplit.WORD);
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return wanted;
    }

    @Override
    public String stateLayout(List<Schema> inputs) {
        return "the count of a split step's rows";
    }

    @Override
    public Operator open(StepContext context) {
        return new OneBatchOperator() {
            private long next;

            @Override
            public Outcome poll(long nowNs) {
                Batch rows = held.take(context.batchRows());
                next += rows.rows();
                return Outcome.of(rows).numbered(next - rows.rows(), context.pool());
            }

            @Override
            public void persist(State state) {
                next = state.keep(next);
            }
        };
    }
}
