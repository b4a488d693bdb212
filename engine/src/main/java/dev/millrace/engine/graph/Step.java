package dev.millrace.engine.graph;

import dev.millrace.engine.data.Schema;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a vertex does. A step is a description: it holds no state and can be run any number of times. */
public sealed interface Step permits RowStep, SourceStep, SinkStep, OperatorStep, TransformStep, LinkStep {
    /**
     * Checks the step against its inputs and gives its output. It is asked again once unread columns have been pruned
     * from the inputs.
     */
    Schema schema(List<Schema> inputs);

    /** The columns needed from an input so that the wanted ones can be made. */
    default Set<String> needs(Schema input, Set<String> wanted) {
        return Set.copyOf(input.names());
    }

    /** For {@link #needs}: all of some names. */
    @SafeVarargs
    static Set<String> union(Collection<String>... names) {
        Set<String> all = new HashSet<>();
        for (Collection<String> some : names) {
            all.addAll(some);
        }
        return all;
    }

    /** The columns that it inferred to be strings though they look like numbers or dates, each with such a value. */
    default Map<String, String> doubtfulText() {
        return Map.of();
    }

    /** For each column that it makes from just one of its last input, the name of that one. Row steps need not say. */
    default Map<String, String> lineage() {
        return Map.of();
    }

    default Extent extent(List<Extent> inputs) {
        return Collections.max(inputs);
    }

    /**
     * What its saved state means, in words. A checkpoint's state fits a step only if this is the same, so it holds no
     * setting that may change between runs. It is empty for a step without state, and a source that cannot replay.
     */
    default String stateLayout(List<Schema> inputs) {
        return "";
    }
}
