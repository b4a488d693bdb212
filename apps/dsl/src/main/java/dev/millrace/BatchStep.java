package dev.millrace;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.graph.TransformStep;
import dev.millrace.engine.memory.Allocator;
import java.util.List;
import java.util.function.UnaryOperator;

/** A user's function from one batch to another. */
record BatchStep(Schema output, UnaryOperator<Rows> function) implements TransformStep {
    @Override
    public Schema schema(List<Schema> inputs) {
        return output;
    }

    @Override
    public Outcome apply(Batch batch, StepContext context) {
        Rows result = function.apply(Rows.copyOf(context.inputs().getFirst(), batch, Allocator.HEAP));
        if (!result.schema().equals(output) || result.size() != batch.rows()) {
            throw new RunException("the function gave " + result + ", where " + Messages.count(batch.rows(), "row")
                    + " of " + output + " were due");
        }
        return Outcome.of(batch.withColumns(Rows.copyColumns(result.batch(), context.pool())));
    }
}
