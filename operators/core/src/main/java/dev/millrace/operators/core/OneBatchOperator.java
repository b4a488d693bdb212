package dev.millrace.operators.core;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.graph.Operator;

/** An operator that works through one input batch at a time. */
abstract class OneBatchOperator implements Operator {
    final Remainder held = new Remainder();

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
