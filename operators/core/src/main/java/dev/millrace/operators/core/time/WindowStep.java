package dev.millrace.operators.core.time;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.Split;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.operators.core.aggregate.Aggregates;
import dev.millrace.operators.core.keyed.KeySplit;
import dev.millrace.operators.core.keyed.Sharded;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The operator of {@code window}: hopping windows, or else sessions with a gap. */
record WindowStep(
        Aggregates aggregates, List<String> keys, @Nullable Hops hops, long gapNs) implements OperatorStep {
    static final String START = "window_start";
    static final String END = "window_end";

    @Override
    public Schema schema(List<Schema> inputs) {
        Schema columns = Schema.of(START, Type.of(DType.TIMESTAMP)).with(END, Type.of(DType.TIMESTAMP));
        for (String key : keys) {
            columns = columns.with(key, inputs.getFirst().type(key));
        }
        return aggregates.addResults(columns, inputs.getFirst()).with(Schema.TIME, Type.of(DType.TIMESTAMP));
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return Step.union(keys, aggregates.needs(wanted), List.of(Schema.TIME));
    }

    @Override
    public Map<String, String> lineage() {
        return aggregates.lineage();
    }

    @Override
    public Set<Trait> traits() {
        return Sharded.traits(keys, Trait.RELEASES_IN_BULK);
    }

    @Override
    public String stateLayout(List<Schema> inputs) {
        return (hops == null
                        ? "sessions with a gap of " + Duration.ofNanos(gapNs)
                        : "windows of " + Duration.ofNanos(hops.sizeNs()) + " every " + Duration.ofNanos(hops.everyNs())
                                + " from " + Duration.ofNanos(hops.offsetNs()))
                + " by " + inputs.getFirst().select(keys).layout() + " with " + aggregates.layout(inputs.getFirst())
                + (hops == null ? " over " + inputs.getFirst().layout() : "");
    }

    @Override
    public Optional<Split> split(int shares, boolean spills) {
        return KeySplit.of(this, keys, KeySplit.Order.BY_WATERMARK, shares, spills);
    }

    @Override
    public Operator open(StepContext context) {
        return new Sharded(
                context,
                keys,
                () -> hops == null ? new SessionShard(this, gapNs, context) : new HopShard(this, hops, context));
    }
}
