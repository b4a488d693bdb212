package dev.millrace.operators.core.resample;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.state.KeyTable;
import java.util.List;
import java.util.Set;

/** The operator of {@code resample}, for a column of f32 or f64 and a ratio in lowest terms. */
record ResampleStep(String column, int up, int down, List<String> keys) implements OperatorStep {
    @Override
    public Schema schema(List<Schema> inputs) {
        return inputs.getFirst();
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return Step.union(wanted, keys, List.of(column));
    }

    /** One input row may give more rows than a batch holds, and a key's tail is ten times as many. */
    @Override
    public long stateBytes(List<Schema> inputs) {
        return Batch.footprint(inputs.getFirst().types(), 11 * Math.ceilDiv(up, down)) + KeyTable.FIRST_BYTES;
    }

    @Override
    public String stateLayout(List<Schema> inputs) {
        return column + " resampled by " + up + "/" + down + " by " + keys + ", of "
                + inputs.getFirst().layout();
    }

    @Override
    public Operator open(StepContext context) {
        return new Resampler(this, context);
    }
}
