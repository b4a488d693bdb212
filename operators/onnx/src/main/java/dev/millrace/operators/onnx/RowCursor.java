package dev.millrace.operators.onnx;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.graph.Operator;
import org.jspecify.annotations.Nullable;

/** An operator that works through one input batch at a time. */
abstract class RowCursor implements Operator {
    private @Nullable Batch held;
    private int next;

    @Override
    public void accept(int input, Batch batch) {
        held = batch;
        next = 0;
    }

    @Override
    public boolean hasOutput() {
        return held != null;
    }

    /** A view of the next rows, up to some number, which the caller releases. */
    final Batch take(int most) {
        Batch batch = requireNonNull(held);
        Batch rows = batch.view(next, Math.min(most, batch.rows() - next));
        next += rows.rows();
        if (next == batch.rows()) {
            batch.release();
            held = null;
        }
        return rows;
    }

    @Override
    public void close() {
        if (held != null) {
            held.release();
        }
    }
}
