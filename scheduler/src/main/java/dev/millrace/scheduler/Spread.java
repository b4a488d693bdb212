package dev.millrace.scheduler;

import dev.millrace.engine.graph.DeviceName;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.Step;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Spreads a graph over hosts: it splits keyed steps, places every step, and cuts the graph at the edges that cross. */
public final class Spread {
    public static final int MOST_SHARES = 16;

    /**
     * What decides a placement, apart from the graph.
     *
     * @param hosts the submitting process, and then the workers
     * @param obstacle why a step cannot travel, if it cannot
     * @param savedShares by its name, the shares into which a step's saved state is split, if it has any
     * @param usesAll whether each worker must get a step, as far as there are steps
     */
    public record Terms(
            List<Host> hosts,
            Function<Step, Optional<String>> obstacle,
            Function<String, OptionalInt> savedShares,
            @Nullable DeviceName wish,
            boolean usesAll) {}

    private Spread() {}

    /** The submitting process's part comes first. */
    public static List<Part> over(Graph graph, Terms terms) {
        Soundness.check(graph);
        KeySplitting split = new KeySplitting(graph, terms);
        Liveness live = new Liveness(split.graph());
        HostChoice choice = new HostChoice(split.graph(), live, new Ties(split, terms), terms);
        return new Cutting(split.graph(), live, terms.hosts(), choice).parts();
    }

    /** The name of a step's first share, by which a checkpoint tells how many there are. */
    public static String firstShare(String step, int shares) {
        return KeySplitting.shareName(step, 0, shares);
    }
}
