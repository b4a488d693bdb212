package dev.millrace.engine.graph;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Outcome;

/** A step without state that is written in Java. It is replicated over the lanes, and its rows keep their order. */
public non-sealed interface TransformStep extends Step {
    /** Borrows a batch, and gives at most as many rows. Several lanes call it at once. */
    Outcome apply(Batch batch, StepContext context);
}
