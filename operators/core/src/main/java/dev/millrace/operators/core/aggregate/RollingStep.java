package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.Split;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.operators.core.keyed.KeySplit;
import dev.millrace.operators.core.keyed.RowForRow;
import dev.millrace.operators.core.keyed.Sharded;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The operator of {@code rolling}.
 *
 * @param rows the length of the window, or zero for no limit
 * @param spanNs its length in event time, or zero for no limit
 * @param expireNs how long a key may be idle in event time, or zero for ever
 */
record RollingStep(Aggregates aggregates, List<String> keys, long rows, long spanNs, long expireNs)
        implements OperatorStep {
    /** What dealing a row to a lane and merging it back costs, in running sums of the widest input. */
    private static final int WORTH_SPLITTING = 16;

    private static final int SLIDING = 3;

    @Override
    public Schema schema(List<Schema> inputs) {
        return aggregates.addResults(inputs.getFirst(), inputs.getFirst());
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return Step.union(
                wanted, keys, aggregates.needs(wanted), expireNs > 0 || spanNs > 0 ? List.of(Schema.TIME) : List.of());
    }

    @Override
    public Map<String, String> lineage() {
        return aggregates.lineage();
    }

    @Override
    public Set<Trait> traits() {
        return isHeavy() ? Sharded.traits(keys) : Set.of();
    }

    /** Whether a row is more work than splitting the step would give the one lane that deals and merges. */
    private boolean isHeavy() {
        // Finding where a span of time starts is that much by itself.
        if (spanNs > 0) {
            return true;
        }
        List<Measure> all = aggregates.measures.all().toList();
        long work = all.stream()
                .mapToLong(measure -> weight(measure) * measure.elements())
                .sum();
        long widest = all.stream().mapToInt(Measure::elements).max().orElse(1);
        return work >= WORTH_SPLITTING * widest;
    }

    private long weight(Measure measure) {
        return switch (measure.method()) {
            case Measure.Folded _ -> slides(measure) ? SLIDING : 1;
            case Measure.Lagged _ -> 1;
            case Measure.Custom _, Measure.Ranked _, Measure.Filtered _, Measure.Kept _ -> WORTH_SPLITTING;
        };
    }

    /** Whether rows leave a measure's window. */
    boolean slides(Measure measure) {
        return measure.method().isWindowed() && (rows > 0 || spanNs > 0);
    }

    @Override
    public String stateLayout(List<Schema> inputs) {
        return "the last " + (spanNs > 0 ? spanNs + " ns" : rows + " rows") + " by "
                + inputs.getFirst().select(keys).layout() + " with " + aggregates.layout(inputs.getFirst())
                + (expireNs > 0 ? ", expiring" : "");
    }

    @Override
    public Optional<Split> split(int shares, boolean spills) {
        return KeySplit.of(this, keys, KeySplit.Order.ROW_FOR_ROW, shares, spills);
    }

    @Override
    public Operator open(StepContext context) {
        Set<String> added = new HashSet<>(context.output().names());
        context.inputs().getFirst().names().forEach(added::remove);
        return new RowForRow(
                context, keys, needs(context.inputs().getFirst(), added), shown -> new RollingShard(this, shown));
    }
}
