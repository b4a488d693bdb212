package dev.millrace.operators.core;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.OperatorStep;
import java.util.List;
import java.util.Set;

/** A step that passes rows on as they are. */
interface ForwardingStep extends OperatorStep {
    @Override
    default Schema schema(List<Schema> inputs) {
        return inputs.getFirst();
    }

    @Override
    default Set<String> needs(Schema input, Set<String> wanted) {
        return wanted;
    }

    @Override
    default Set<Trait> traits() {
        return Set.of(Trait.FORWARDS_BATCHES);
    }
}
