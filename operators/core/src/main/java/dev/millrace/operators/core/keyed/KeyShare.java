package dev.millrace.operators.core.keyed;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.StepContext;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A keyed step over the rows of some key groups.
 *
 * @param spills whether the whole step's inputs have a common origin. The other shares give them one anyway, but they
 *     all follow the same times, and so never starve one another.
 */
record KeyShare(OperatorStep whole, Type major, boolean spills) implements OperatorStep {
    @Override
    public Schema schema(List<Schema> inputs) {
        return whole.schema(plain(inputs)).with(KeySplit.MAJOR, major).with(KeySplit.MINOR, KeySplit.WORD);
    }

    private static List<Schema> plain(List<Schema> inputs) {
        return inputs.stream()
                .map(input -> KeySplit.without(input, KeySplit.ARRIVAL))
                .toList();
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return Step.union(whole.needs(input, wanted), List.of(KeySplit.ARRIVAL));
    }

    @Override
    public Set<Trait> traits() {
        return whole.traits().stream()
                .filter(trait -> spills || trait != Trait.ALIGNS_INPUTS)
                .collect(Collectors.toSet());
    }

    @Override
    public String stateLayout(List<Schema> inputs) {
        return whole.stateLayout(plain(inputs));
    }

    @Override
    public Operator open(StepContext context) {
        return whole.open(new ShownContext(
                context,
                plain(context.inputs()),
                KeySplit.without(context.output(), KeySplit.MAJOR, KeySplit.MINOR),
                true));
    }
}
