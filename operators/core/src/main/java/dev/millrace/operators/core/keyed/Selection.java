package dev.millrace.operators.core.keyed;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.graph.TransformStep;
import dev.millrace.engine.state.Keys;
import java.util.List;
import java.util.Set;

/** Keeps the rows of one share. Groups are dealt to shares in turn, and to a share's lanes in ranges, so both get some. */
record Selection(List<String> keys, int share, int shares) implements TransformStep {
    @Override
    public Schema schema(List<Schema> inputs) {
        return inputs.getFirst();
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return Step.union(wanted, keys);
    }

    @Override
    public Outcome apply(Batch batch, StepContext context) {
        byte[] shareOf = Round.owners(batch, new Keys(context.inputs().getFirst(), keys), group -> group % shares);
        int[] rows = new int[batch.rows() + 1];
        int count = Round.select(shareOf, share, rows);
        return Outcome.of(count == batch.rows() ? batch.share() : batch.copyRows(context.pool(), rows, count));
    }
}
