package dev.millrace.operators.core.time;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.Split;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.operators.core.keyed.KeySplit;
import dev.millrace.operators.core.keyed.Sharded;
import dev.millrace.operators.core.match.RightSide;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The operator of {@code join}, which pairs rows whose right time less the left one lies in a range.
 *
 * @param asOf whether only the latest of the right rows is taken
 * @param renamed what each right column, other than the keys, is called in the result
 */
record JoinStep(
        List<String> keys, long lowNs, long highNs, boolean asOf, boolean keepsUnmatched, Map<String, String> renamed)
        implements OperatorStep {

    @Override
    public Schema schema(List<Schema> inputs) {
        Schema joined = inputs.getFirst();
        for (String name : rightColumns(inputs.get(1))) {
            joined =
                    joined.with(requireNonNull(renamed.get(name)), inputs.get(1).type(name));
        }
        return joined.with(RightSide.MATCHED, Type.of(DType.BOOL));
    }

    List<String> rightColumns(Schema right) {
        return right.names().stream().filter(renamed::containsKey).toList();
    }

    /** The latest time of a left row for which every right row has come. */
    long readyUpTo(long watermark) {
        return watermark == Long.MAX_VALUE || highNs < 0 ? watermark : Timestamps.plus(watermark, -highNs - 1);
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        Stream<String> right = renamed.keySet().stream().filter(name -> wanted.contains(renamed.get(name)));
        return Step.union(wanted, right.toList(), keys, List.of(Schema.TIME));
    }

    @Override
    public Map<String, String> lineage() {
        return renamed.entrySet().stream().collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey));
    }

    @Override
    public Set<Trait> traits() {
        return Sharded.traits(keys, Trait.ALIGNS_INPUTS, Trait.FOLLOWS_TIME, Trait.RELEASES_IN_BULK);
    }

    @Override
    public String stateLayout(List<Schema> inputs) {
        return (asOf ? "an as-of" : "an interval") + " join from " + Duration.ofNanos(lowNs) + " to "
                + Duration.ofNanos(highNs) + " by " + keys + " of "
                + inputs.getFirst().layout() + " and " + inputs.get(1).layout();
    }

    @Override
    public Optional<Split> split(int shares, boolean spills) {
        return KeySplit.of(this, keys, KeySplit.Order.BY_WATERMARK, shares, spills);
    }

    @Override
    public Operator open(StepContext context) {
        return new Sharded(context, keys, () -> new JoinShard(this, context)) {
            @Override
            public long watermark(long ofInputs) {
                return readyUpTo(super.watermark(ofInputs));
            }
        };
    }
}
