package dev.millrace.operators.core.keyed;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.graph.Operator;

/** An operator that works through one input batch at a time. */
public abstract class OneBatchOperator implements Operator {
    protected final Remainder held = new Remainder();

    @Override
    public void accept(int input, Batch batch) {
        held.hold(batch);
    }

    @Override
    public boolean hasOutput() {
        return held.rows() > 0;
    }

    @Override
    public void close() {
        held.clear();
    }
}
