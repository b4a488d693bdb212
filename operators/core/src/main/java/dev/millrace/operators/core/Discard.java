package dev.millrace.operators.core;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.Extent;
import dev.millrace.engine.graph.Output;
import dev.millrace.engine.graph.SinkStep;

/** A sink that keeps nothing. Like any sink it wants every column, so all of them are computed. */
public record Discard() implements SinkStep {
    @Override
    public Output<Batch> open(Schema schema, Extent extent) {
        return _ -> {};
    }
}
