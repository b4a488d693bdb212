package dev.millrace.operators.core;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.runtime.PassThrough;
import java.util.List;

/** Interleaves streams of one schema as their batches come. */
public record Merge() implements ForwardingStep {

    @Override
    public Schema schema(List<Schema> inputs) {
        if (inputs.size() < 2) {
            throw new PipelineException("merge needs two or more inputs, as in from: [a, b]");
        }
        for (Schema other : inputs) {
            if (!other.equals(inputs.getFirst())) {
                throw new PipelineException("merge needs inputs with the same columns in the same order, but got "
                        + inputs.getFirst() + " and " + other);
            }
        }
        return inputs.getFirst();
    }

    @Override
    public Operator open(StepContext context) {
        return new PassThrough();
    }
}
