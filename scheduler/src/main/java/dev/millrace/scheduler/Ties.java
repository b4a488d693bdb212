package dev.millrace.scheduler;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.graph.DeviceName;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.graph.Vertex;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Which vertices must share a host, and which hosts are open to each such group. Host 0 is the submitting process. */
final class Ties {
    /**
     * Vertices that go together.
     *
     * @param reason why just these hosts, or empty if all workers are open
     */
    record Group(List<Integer> vertices, BitSet hosts, String reason) {}

    private final KeySplitting split;
    private final Spread.Terms terms;
    private final List<Vertex> vertices;
    private final Map<Integer, String> homebound = new HashMap<>();
    private final List<Group> groups;

    Ties(KeySplitting split, Spread.Terms terms) {
        this.split = split;
        this.terms = terms;
        vertices = split.graph().vertices();
        Surroundings around = new Surroundings(vertices);
        for (int i = 0; i < vertices.size(); i++) {
            Vertex vertex = vertices.get(i);
            Optional<String> obstacle = vertex.step() instanceof SourceStep || vertex.step() instanceof SinkStep
                    ? Optional.of("sources and sinks stay in the submitting process")
                    : terms.obstacle().apply(vertex.step());
            if (obstacle.isPresent()) {
                homebound.put(i, obstacle.get());
            } else if (vertex.device() == null
                    && (around.isAfterDropping(i) || vertex.has(OperatorStep.Trait.DROPS_STALE_ROWS))) {
                homebound.put(i, "a link after 'latest' would queue stale rows");
            }
        }
        Partition together = bind();
        groups = IntStream.range(0, vertices.size())
                .boxed()
                .collect(Collectors.groupingBy(together::root, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(this::constrain)
                .toList();
    }

    /** In the order of their first vertices. */
    List<Group> groups() {
        return groups;
    }

    private Partition bind() {
        Partition together = new Partition(vertices.size());
        Map<String, List<Integer>> steps = Demands.verticesByName(vertices);
        for (List<Integer> step : steps.values()) {
            // State goes by a step's name and its place among its namesakes, so those must be planned together.
            boolean whole = step.stream().anyMatch(homebound::containsKey);
            List<Integer> bound = step.stream()
                    .filter(i -> whole || vertices.get(i).step() instanceof OperatorStep)
                    .toList();
            bound.forEach(i -> together.join(i, bound.getFirst()));
        }
        for (int i = 0; i < vertices.size(); i++) {
            Vertex vertex = vertices.get(i);
            boolean forwards = vertex.has(OperatorStep.Trait.FORWARDS_BATCHES)
                    && vertex.inputs().size() == 1
                    && vertex.device() == null
                    && vertex.colocatedWith() == null
                    && !homebound.containsKey(i);
            if (forwards || split.follows(i)) {
                together.join(i, vertex.inputs().getFirst());
            }
            for (int partner : Demands.partners(vertex, steps)) {
                together.join(i, partner);
            }
        }
        return together;
    }

    private Group constrain(List<Integer> group) {
        BitSet open = new BitSet();
        open.set(0, terms.hosts().size());
        String reason = "";
        Optional<Integer> bound = group.stream().filter(homebound::containsKey).findFirst();
        if (bound.isPresent()) {
            open.clear(1, terms.hosts().size());
            reason = requireNonNull(homebound.get(bound.get()));
        }
        for (int member : group) {
            Vertex vertex = vertices.get(member);
            DeviceName demand = vertex.device();
            if (demand != null) {
                BitSet able = meeting(demand);
                if (able.isEmpty()) {
                    throw vertex.label()
                            .mistake("it demands the device " + demand + ", but the devices are "
                                    + Messages.list(terms.hosts().stream()
                                            .skip(1)
                                            .flatMap(host -> host.devices().stream())
                                            .toList()));
                }
                if (!able.intersects(open)) {
                    throw vertex.label().mistake("it demands the device " + demand + ", but " + reason);
                }
                open.and(able);
                reason = bound.isPresent() ? reason : vertex.label() + " demands " + demand;
            }
        }
        if (open.cardinality() > 1) {
            open.clear(0);
        }
        return reason.isEmpty() ? withWishes(group, open) : new Group(group, open, reason);
    }

    private Group withWishes(List<Integer> group, BitSet open) {
        Optional<KeySplitting.Share> share =
                group.stream().flatMap(member -> split.share(member).stream()).findFirst();
        if (share.isPresent()) {
            open.clear();
            open.set(share.get().worker());
            return new Group(
                    group,
                    open,
                    "the step is split by key group, and this worker has share "
                            + (share.get().index() + 1) + " of " + share.get().count());
        }
        DeviceName wish = terms.wish();
        if (wish == null
                || (wish.worker().isEmpty() && !vertices.get(group.getFirst()).isPortable())
                || !meeting(wish).intersects(open)) {
            return new Group(group, open, "");
        }
        open.and(meeting(wish));
        return new Group(group, open, wish.worker().isEmpty() ? "" : "--device wishes for " + wish);
    }

    private BitSet meeting(DeviceName name) {
        BitSet able = new BitSet();
        for (int host = name.worker().isEmpty() ? 0 : 1; host < terms.hosts().size(); host++) {
            able.set(host, terms.hosts().get(host).meets(name));
        }
        return able;
    }
}
