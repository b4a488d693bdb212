package dev.millrace.operators.core;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.operators.core.keyed.OneBatchOperator;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes one row for each entry of a column's first axis. The entries are not copied; the other columns repeat. */
public record Explode(String column) implements OperatorStep {

    @Override
    public Schema schema(List<Schema> inputs) {
        Type type = inputs.getFirst().type(column);
        if (type.isScalar()) {
            throw new PipelineException("explode needs a tensor, but " + Messages.quote(column) + " is " + type);
        }
        return inputs.getFirst().with(column, type.with(type.shape().splice(0, 1)));
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return Stream.concat(wanted.stream(), Stream.of(column)).collect(Collectors.toSet());
    }

    @Override
    public Operator open(StepContext context) {
        int index = context.output().indexOf(column);
        Type entry = context.output().type(index);
        int length = context.inputs().getFirst().type(index).shape().dim(0);
        return new OneBatchOperator() {
            // The entries of the first held row that have been sent.
            private int sent;

            @Override
            public Outcome poll(long nowNs) {
                int count = (int) Math.min(context.batchRows(), (long) held.rows() * length - sent);
                int[] parents = new int[count];
                Column entries = held.batch()
                        .column(index)
                        .view(entry, ((long) held.next() * length + sent) * entry.bytes(), count);
                int row = held.next();
                for (int at = 0; at < count; ) {
                    int run = Math.min(count - at, length - sent);
                    Arrays.fill(parents, at, at + run, row);
                    at += run;
                    sent = (sent + run) % length;
                    row += sent == 0 ? 1 : 0;
                }
                Batch exploded = held.batch().copyRows(context.pool(), parents, count, index, entries);
                held.skip(row - held.next());
                return Outcome.of(exploded);
            }
        };
    }
}
