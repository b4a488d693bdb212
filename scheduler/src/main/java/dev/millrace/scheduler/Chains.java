package dev.millrace.scheduler;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.graph.Fusion;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.Vertex;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Program;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Groups row-wise steps that follow one another, so that each group becomes one kernel. */
final class Chains {
    /** About this many operations take as long as copying one element of a row that a filter has kept. */
    private static final int OPERATIONS_PER_COPY = 32;

    private Chains() {}

    /** The groups, each after those that it reads. Every other kind of step is a group of its own. */
    static List<List<Integer>> group(Graph graph, Liveness live, Demands demands) {
        List<List<Integer>> readers = graph.readers();
        List<List<Integer>> groups = new ArrayList<>();
        Map<Integer, List<Integer>> byLastVertex = new HashMap<>();
        Set<Integer> afterFilter = new HashSet<>();
        for (int position = 0; position < readers.size(); position++) {
            Vertex vertex = graph.vertices().get(position);
            int input = vertex.step() instanceof RowStep ? vertex.inputs().getFirst() : -1;
            boolean joins = input >= 0
                    && readers.get(input).size() == 1
                    && graph.vertices().get(input).step() instanceof RowStep
                    && demands.areAlike(input, position)
                    && !(afterFilter.contains(input) && isWorthCompactingFor(position, input, live));
            if (!joins) {
                groups.add(new ArrayList<>());
            }
            List<Integer> group = joins ? requireNonNull(byLastVertex.remove(input)) : groups.getLast();
            group.add(position);
            byLastVertex.put(position, group);
            if (vertex.step() instanceof RowStep.Filter || (joins && afterFilter.contains(input))) {
                afterFilter.add(position);
            }
        }
        return groups;
    }

    /** A fused step also works on the rows that a filter before it removes, which is a waste if the step is heavy. */
    private static boolean isWorthCompactingFor(int vertex, int input, Liveness live) {
        Schema taken = live.taken(vertex, input);
        Fusion alone = Fusion.of(taken, List.of(live.pruned(vertex)));
        List<Node> results = Stream.concat(
                        live.wanted(vertex).names().stream().map(alone::column), alone.passes().stream())
                .toList();
        return Cost.of(Program.of(results)).operations()
                > OPERATIONS_PER_COPY
                        * (2 + taken.types().stream().mapToLong(Type::size).sum());
    }
}
