package dev.millrace;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.graph.TransformStep;
import dev.millrace.engine.memory.Allocator;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** A user's function from one batch to another. */
record BatchStep(Schema output, UnaryOperator<Rows> function) implements TransformStep {
    @Override
    public Schema schema(List<Schema> inputs) {
        return inputs.getFirst().isTimed() ? output.with(Schema.TIME, Type.of(DType.TIMESTAMP)) : output;
    }

    @Override
    public Outcome apply(Batch batch, StepContext context) {
        Schema input = context.inputs().getFirst();
        Batch visible = batch.viewColumns(input.indexesOf(input.visible().names()));
        Rows rows = Rows.copyOf(input.visible(), visible, Allocator.HEAP);
        visible.release();
        Rows result = function.apply(rows);
        if (!result.schema().equals(output) || result.size() != batch.rows()) {
            throw new RunException("the function gave " + result + ", where " + Messages.count(batch.rows(), "row")
                    + " of " + output + " were due");
        }
        List<Column> columns = new ArrayList<>(Rows.copyColumns(result.batch(), context.pool()));
        if (input.isTimed()) {
            columns.add(batch.column(input.indexOf(Schema.TIME)).share());
        }
        return Outcome.of(batch.withColumns(columns));
    }
}
