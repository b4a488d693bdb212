package dev.millrace.operators.onnx;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** Applies a model to the rows of a batch. */
interface Calls extends AutoCloseable {
    /**
     * Borrows a batch of the model's inputs and then its states. Gives a column for each of {@link Binding#outputs},
     * and reports each row that the model could not take with the reason.
     */
    List<Column> run(Batch inputs, ObjIntConsumer<String> failed);

    @Override
    default void close() {}
}
