package dev.millrace.operators.onnx;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.graph.TransformStep;
import dev.millrace.engine.model.ModelStep;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** A model without state that a runtime runs, on any of the step's lanes. */
record Stateless(Attachment attachment, Function<StepContext, Calls> calls, String runtime)
        implements TransformStep, ModelStep {
    @Override
    public Schema schema(List<Schema> inputs) {
        return attachment.schema(inputs.getFirst());
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return attachment.needs(wanted);
    }

    @Override
    public Outcome apply(Batch batch, StepContext context) {
        Batch inputs = attachment.inputsOf(batch, context);
        try (Calls model = calls.apply(context)) {
            Map<Integer, String> failures = new HashMap<>();
            List<Column> results = model.run(inputs, (reason, row) -> failures.put(row, reason));
            return attachment.attach(batch, results, failures, context);
        } finally {
            inputs.release();
        }
    }
}
