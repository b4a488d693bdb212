package dev.millrace.operators.onnx;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.model.ModelRuntime;
import dev.millrace.engine.model.ModelRuntime.Operand;
import dev.millrace.engine.model.ModelStep;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A model whose outputs vary in length. Each entry of their first axis makes a row, and the other columns repeat. */
record Exploding(Attachment attachment, Binding binding, ModelRuntime.Session session, String runtime)
        implements OperatorStep, ModelStep {
    @Override
    public Schema schema(List<Schema> inputs) {
        return attachment.schema(inputs.getFirst());
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return attachment.needs(wanted);
    }

    @Override
    public Operator open(StepContext context) {
        return new Entries(this, context);
    }

    /** Calls the model for one row, and then hands out the entries a batch at a time. */
    private static final class Entries extends RowCursor {
        private final Exploding step;
        private final StepContext context;
        private final List<Type> types;
        private @Nullable Batch row;
        private List<Operand> results = List.of();
        private int sent;

        Entries(Exploding step, StepContext context) {
            this.step = step;
            this.context = context;
            types = List.copyOf(step.attachment.outputs().values());
        }

        @Override
        public boolean hasOutput() {
            return row != null || super.hasOutput();
        }

        @Override
        public Outcome poll(long nowNs) {
            List<Outcome.Gap> gaps = List.of();
            if (row == null) {
                row = take(1);
                gaps = call(row);
            }
            Batch parent = row;
            int length = gaps.isEmpty() ? results.getFirst().shape().getFirst() : 0;
            int count = Math.min(context.batchRows(), length - sent);
            List<Column> entries = types.stream()
                    .map(type -> Column.allocate(context.pool(), type, count))
                    .toList();
            for (int i = 0; i < types.size() && count > 0; i++) {
                MemorySegment.copy(
                        results.get(i).data(),
                        sent * types.get(i).bytes(),
                        entries.get(i).data(),
                        0,
                        count * types.get(i).bytes());
            }
            Batch repeated = parent.copyRows(context.pool(), new int[count], count);
            Batch exploded =
                    step.attachment.attach(repeated, entries, Map.of(), context).good();
            repeated.release();
            sent += count;
            if (sent == length) {
                parent.release();
                row = null;
                sent = 0;
            }
            return new Outcome(exploded, gaps);
        }

        /** Keeps the results of a row, or gives it as a bad one. */
        private List<Outcome.Gap> call(Batch one) {
            Batch inputs = step.attachment.inputsOf(one, context);
            try {
                Map<String, Operand> fed = new HashMap<>();
                for (Binding.Input input : step.binding.inputs) {
                    Column column = inputs.column(fed.size());
                    fed.put(input.name(), SessionCalls.operand(column.type().with(input.shape(1)), column.data()));
                }
                Map<String, Operand> byName = step.session.run(fed, Set.copyOf(step.binding.outputs()));
                results = step.binding.outputs().stream()
                        .map(name -> requireNonNull(byName.get(name)))
                        .toList();
                checkShapes();
                return List.of();
            } catch (RunException problem) {
                return List.of(new Outcome.Gap(0, step.attachment.reject(one, 0, Messages.reason(problem), context)));
            } finally {
                inputs.release();
            }
        }

        private void checkShapes() {
            for (int i = 0; i < types.size(); i++) {
                List<Integer> expected = Stream.concat(
                                results.getFirst().shape().stream().limit(1),
                                SessionCalls.dims(types.get(i).shape()).stream())
                        .toList();
                if (!results.get(i).shape().equals(expected)) {
                    throw new RunException("the model's output "
                            + Messages.quote(step.binding.outputs().get(i)) + " has the shape "
                            + results.get(i).shape() + " in place of " + expected);
                }
            }
        }

        @Override
        public void close() {
            super.close();
            if (row != null) {
                row.release();
            }
        }
    }
}
