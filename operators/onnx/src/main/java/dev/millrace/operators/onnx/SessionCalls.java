package dev.millrace.operators.onnx;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.model.ModelRuntime;
import dev.millrace.engine.model.ModelRuntime.Operand;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/**
 * Calls a session on the memory of the columns themselves. Only a call with fewer rows than a fixed batch works on
 * copies, which repeat its last row.
 *
 * @param rowTypes what a row holds of each of {@link Binding#outputs}
 * @param wholeShapes their shapes in the smallest call
 */
record SessionCalls(
        Binding binding,
        ModelRuntime.Session session,
        List<Type> rowTypes,
        List<Shape> wholeShapes,
        int rowsPerCall,
        Allocator pool)
        implements Calls {
    static Operand operand(Type type, MemorySegment data) {
        return new Operand(type.element(), dims(type.shape()), data);
    }

    static List<Integer> dims(Shape shape) {
        return IntStream.of(shape.dims()).boxed().toList();
    }

    @Override
    public List<Column> run(Batch inputs, ObjIntConsumer<String> failed) {
        List<Column> results = rowTypes.stream()
                .map(type -> Column.allocate(pool, type, inputs.rows()))
                .toList();
        for (int from = 0; from < inputs.rows(); from += rowsPerCall) {
            run(inputs, results, from, Math.min(rowsPerCall, inputs.rows() - from), failed);
        }
        return results;
    }

    /** A call that fails is halved until the rows to blame are found. */
    private void run(Batch inputs, List<Column> results, int from, int count, ObjIntConsumer<String> failed) {
        try (Arena padding = Arena.ofConfined()) {
            call(inputs, results, from, count, padding);
        } catch (RunException problem) {
            if (count == 1) {
                failed.accept(Messages.reason(problem), from);
            } else {
                run(inputs, results, from, count / 2, failed);
                run(inputs, results, from + count / 2, count - count / 2, failed);
            }
        }
    }

    private void call(Batch inputs, List<Column> results, int from, int count, Arena padding) {
        int rows = Math.max(count, binding.batch());
        Map<String, Operand> fed = new HashMap<>();
        for (Binding.Input input : binding.inputs) {
            fed.put(input.name(), window(inputs.column(fed.size()), from, count, input.shape(rows), padding));
        }
        for (Binding.State state : binding.states) {
            fed.put(
                    state.input(),
                    window(inputs.column(fed.size()), from, 1, state.type().shape(), padding));
        }
        List<String> names = binding.outputs();
        Map<String, Operand> outputs = new HashMap<>();
        for (int i = 0; i < names.size(); i++) {
            Shape shape = rows > binding.batch() ? wholeShapes.get(i).with(0, rows) : wholeShapes.get(i);
            outputs.putIfAbsent(names.get(i), window(results.get(i), from, count, shape, padding));
        }
        session.run(fed, outputs);
        for (int i = 0; i < names.size(); i++) {
            long width = rowTypes.get(i).bytes();
            MemorySegment written = requireNonNull(outputs.get(names.get(i))).data();
            if (written.address() != results.get(i).data().address() + from * width) {
                MemorySegment.copy(written, 0, results.get(i).data(), from * width, count * width);
            }
        }
    }

    /** The rows of a column from one on, as a tensor of some shape. */
    private static Operand window(Column column, int from, int count, Shape shape, Arena padding) {
        Type type = column.type().with(shape);
        long width = column.type().bytes();
        if (type.bytes() <= count * width) {
            return operand(type, column.data().asSlice(from * width, type.bytes()));
        }
        MemorySegment padded = padding.allocate(type.bytes(), Long.BYTES);
        for (int row = 0; row * width < type.bytes(); row++) {
            MemorySegment.copy(column.data(), (from + Math.min(row, count - 1)) * width, padded, row * width, width);
        }
        return operand(type, padded);
    }
}
