package dev.millrace.operators.core.match;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.batch.Sieve;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.graph.TransformStep;
import java.util.List;
import java.util.Set;

/** Makes a bad row of an unmatched row, where a right column that is used has neither a fill nor a missing value. */
record RequireMatch(List<String> unfilled, String remedy) implements TransformStep {
    @Override
    public Schema schema(List<Schema> inputs) {
        return inputs.getFirst();
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return Step.union(wanted, List.of(RightSide.MATCHED));
    }

    @Override
    public Outcome apply(Batch batch, StepContext context) {
        Schema schema = context.output();
        List<String> used = unfilled.stream().filter(schema::has).toList();
        if (used.isEmpty()) {
            return Outcome.of(batch.share());
        }
        String problem = "it has no match, and the integers or bools of " + Messages.list(used) + " cannot be missing; "
                + remedy;
        return Sieve.sift(
                batch,
                schema,
                batch.column(schema.indexOf(RightSide.MATCHED)),
                context.label(),
                context.pool(),
                matched -> matched == 0 ? problem : null);
    }
}
