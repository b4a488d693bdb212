package dev.millrace.operators.core;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.operators.core.keyed.Longs;
import dev.millrace.operators.core.keyed.OneBatchOperator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * Makes one row for each entry of some columns' first axis. The entries are not copied; the other columns repeat.
 *
 * @param index the column for each entry's position, or empty for none
 */
public record Explode(List<String> columns, String index) implements OperatorStep {
    @Override
    public Schema schema(List<Schema> inputs) {
        Schema output = inputs.getFirst();
        if (columns.isEmpty()) {
            throw new PipelineException("explode needs a 'column'");
        }
        Schema exploded = output.select(columns);
        for (String column : columns) {
            Type type = exploded.type(column);
            if (type.isScalar()) {
                throw new PipelineException("explode needs a tensor, but " + Messages.quote(column) + " is " + type);
            }
            if (type.shape().dim(0) != exploded.type(0).shape().dim(0)) {
                throw new PipelineException("the first axes must have one length, but the columns are " + exploded);
            }
            output = output.with(column, type.with(type.shape().splice(0, 1)));
        }
        return index.isEmpty() ? output : output.withNew("index", index, Type.of(DType.I64));
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return Step.union(wanted, columns);
    }

    @Override
    public Operator open(StepContext context) {
        return new Entries(context);
    }

    private final class Entries extends OneBatchOperator {
        private final StepContext context;
        private final int length;

        /** The entries of the first held row that have been sent. */
        private int sent;

        Entries(StepContext context) {
            this.context = context;
            length =
                    context.inputs().getFirst().type(columns.getFirst()).shape().dim(0);
        }

        @Override
        public Outcome poll(long nowNs) {
            int count = (int) Math.min(context.batchRows(), (long) held.rows() * length - sent);
            long first = (long) held.next() * length + sent;
            int[] parents = new int[count];
            int row = held.next();
            for (int at = 0; at < count; ) {
                int run = Math.min(count - at, length - sent);
                Arrays.fill(parents, at, at + run, row);
                at += run;
                sent = (sent + run) % length;
                row += sent == 0 ? 1 : 0;
            }
            Batch exploded = gather(held.batch(), first, parents);
            held.skip(row - held.next());
            return Outcome.of(exploded);
        }

        private Batch gather(Batch batch, long first, int[] parents) {
            Schema output = context.output();
            List<Column> made = new ArrayList<>();
            for (int i = 0; i < batch.columns().size(); i++) {
                made.add(
                        columns.contains(output.name(i))
                                ? batch.column(i)
                                        .view(
                                                output.type(i),
                                                first * output.type(i).bytes(),
                                                parents.length)
                                : batch.column(i).copyRows(context.pool(), parents, parents.length));
            }
            if (!index.isEmpty()) {
                made.add(Longs.column(
                        context.pool(), DType.I64, parents.length, at -> first + at - (long) parents[at] * length));
            }
            return new Batch(parents.length, made, batch.places().copyRows(context.pool(), parents, parents.length));
        }
    }
}
