package dev.millrace.scheduler;

import dev.millrace.engine.graph.DeviceName;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.plan.Stage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Chooses a host for each group of vertices. A host's load is the time that it spends on a source row, in its steps and
 * at its links, and the search makes the sum of the loads' squares small. It tries runs of consecutive groups over
 * each number of workers, and then moves single groups while that helps.
 */
final class HostChoice {
    private static final int MOST_PASSES = 8;

    /** What a step in Java is taken to do with a row, beside reading and writing it. */
    private static final double OPAQUE_OPERATIONS = 10;

    private record Edge(int group, double bytes) {}

    private final List<Host> hosts;
    private final List<Ties.Group> groups;
    private final boolean usesAll;
    private final int[] groupOf;
    private final double[][] workNs;
    private final List<List<Edge>> edges;
    private final int[] hostOf;
    private final double[] loads;
    private final int[] groupsOn;
    private final List<String> reasons;

    HostChoice(Graph graph, Liveness live, Ties ties, Spread.Terms terms) {
        hosts = terms.hosts();
        groups = ties.groups();
        usesAll = terms.usesAll();
        groupOf = new int[graph.vertices().size()];
        for (int group = 0; group < groups.size(); group++) {
            for (int vertex : groups.get(group).vertices()) {
                groupOf[vertex] = group;
            }
        }
        workNs = new double[groups.size()][hosts.size()];
        edges = groups.stream().<List<Edge>>map(_ -> new ArrayList<>()).toList();
        hostOf = new int[groups.size()];
        loads = new double[hosts.size()];
        groupsOn = new int[hosts.size()];
        weigh(Planner.tasks(
                graph,
                live,
                IntStream.range(0, groupOf.length).mapToObj(List::of).toList()));
        startFromRuns();
        for (int pass = 0; pass < MOST_PASSES; pass++) {
            if (!improve()) {
                break;
            }
        }
        reasons = IntStream.range(0, groups.size()).mapToObj(this::justify).toList();
    }

    int hostOf(int vertex) {
        return hostOf[groupOf[vertex]];
    }

    String reason(int vertex) {
        return reasons.get(groupOf[vertex]);
    }

    private void weigh(List<Task> tasks) {
        double[] rows = Load.rowsOf(tasks);
        for (int vertex = 0; vertex < tasks.size(); vertex++) {
            Task task = tasks.get(vertex);
            int group = groupOf[vertex];
            long bytesIn = 0;
            for (Stage.Edge input : task.inputs()) {
                long bytes = MemoryPlan.rowBytes(input.schema());
                bytesIn += bytes;
                if (groupOf[input.from()] != group) {
                    edges.get(group).add(new Edge(groupOf[input.from()], rows[input.from()] * bytes));
                    edges.get(groupOf[input.from()]).add(new Edge(group, rows[input.from()] * bytes));
                }
            }
            long bytesOut = MemoryPlan.rowBytes(task.schema());
            Cost cost = task.isPortable()
                    ? task.cost()
                    : new Cost(
                            Map.of(
                                    Cost.Kind.STREAM,
                                    (double) (bytesIn + bytesOut),
                                    Cost.Kind.SCALAR,
                                    OPAQUE_OPERATIONS),
                            0);
            DeviceName demand = task.isPortable() ? task.steps().getFirst().device() : Hardware.CPU;
            for (int host : groups.get(group).hosts().stream().toArray()) {
                workNs[group][host] += rows[vertex]
                        * hosts.get(host)
                                .rowNs(
                                        cost,
                                        bytesIn,
                                        bytesOut,
                                        MemoryPlan.largestBatchRows(task.schema()),
                                        offer -> demand == null || offer.meets(demand));
            }
        }
    }

    private void startFromRuns() {
        List<Integer> free = IntStream.range(0, groups.size())
                .filter(group -> groups.get(group).hosts().cardinality() > 1)
                .boxed()
                .toList();
        Arrays.setAll(hostOf, group -> groups.get(group).hosts().nextSetBit(0));
        BitSet taken = new BitSet();
        groups.stream()
                .map(Ties.Group::hosts)
                .filter(open -> open.cardinality() == 1)
                .forEach(taken::or);
        double[] totalNs = IntStream.range(0, hosts.size())
                .mapToDouble(host ->
                        free.stream().mapToDouble(group -> workNs[group][host]).sum())
                .toArray();
        List<Integer> workers = IntStream.range(1, hosts.size())
                .boxed()
                .sorted(Comparator.comparing((Integer host) -> usesAll && taken.get(host))
                        .thenComparingDouble(host -> totalNs[host]))
                .toList();
        int most = Math.min(workers.size(), free.size());
        int[] best = hostOf.clone();
        double bestScore = Double.POSITIVE_INFINITY;
        for (int count = usesAll ? Math.max(most, 1) : 1; count <= most; count++) {
            dealRuns(free, workers.subList(0, count));
            double score = recount();
            if (score < bestScore) {
                bestScore = score;
                best = hostOf.clone();
            }
        }
        System.arraycopy(best, 0, hostOf, 0, best.length);
        recount();
    }

    /** Gives each worker a run of at least one group, with about an equal share of the work. */
    private void dealRuns(List<Integer> free, List<Integer> workers) {
        double[] weights = free.stream()
                .mapToDouble(group -> workNs[group][groups.get(group).hosts().nextSetBit(0)])
                .toArray();
        double shareNs = Arrays.stream(weights).sum() / workers.size();
        double dealtNs = 0;
        int turn = 0;
        for (int i = 0; i < weights.length; i++) {
            int waiting = workers.size() - turn - 1;
            if (i > 0
                    && waiting > 0
                    && (dealtNs + weights[i] / 2 > (turn + 1) * shareNs || weights.length - i <= waiting)) {
                turn++;
            }
            BitSet open = groups.get(free.get(i)).hosts();
            int next = open.nextSetBit(workers.get(turn));
            hostOf[free.get(i)] = next < 0 ? open.nextSetBit(0) : next;
            dealtNs += weights[i];
        }
    }

    /** Works the loads out afresh, and gives the score. */
    private double recount() {
        Arrays.fill(loads, 0);
        Arrays.fill(groupsOn, 0);
        for (int group = 0; group < hostOf.length; group++) {
            int host = hostOf[group];
            groupsOn[host]++;
            loads[host] += workNs[group][host];
            for (Edge edge : edges.get(group)) {
                loads[host] += linkNs(edge, host);
            }
        }
        return Arrays.stream(loads).map(load -> load * load).sum();
    }

    private double linkNs(Edge edge, int host) {
        int other = hostOf[edge.group()];
        return other == host ? 0 : edge.bytes() * hosts.get(host).nsPerByteTo(hosts.get(other));
    }

    private boolean improve() {
        boolean improved = false;
        for (int group = 0; group < hostOf.length; group++) {
            int other = bestOther(group);
            int own = hostOf[group];
            if (other >= 0 && !isNeededWhereItIs(group)) {
                // Rounding must not pass for a gain.
                if (move(group, other) < -1e-9 * loads[own] * loads[own]) {
                    improved = true;
                } else {
                    move(group, own);
                }
            }
        }
        return improved;
    }

    private boolean isNeededWhereItIs(int group) {
        return usesAll && groupsOn[hostOf[group]] == 1;
    }

    /** The best host for a group but its own, or -1 if there is none. */
    private int bestOther(int group) {
        int own = hostOf[group];
        BitSet open = groups.get(group).hosts();
        int best = -1;
        double bestChange = Double.POSITIVE_INFINITY;
        for (int host = open.nextSetBit(0); host >= 0; host = open.nextSetBit(host + 1)) {
            double change = move(group, host);
            move(group, own);
            if (host != own && change < bestChange) {
                bestChange = change;
                best = host;
            }
        }
        return best;
    }

    /** Gives the change in the score. */
    private double move(int group, int host) {
        double change = charge(group, -1);
        hostOf[group] = host;
        return change + charge(group, 1);
    }

    private double charge(int group, int sign) {
        int host = hostOf[group];
        groupsOn[host] += sign;
        double change = addLoad(host, sign * workNs[group][host]);
        for (Edge edge : edges.get(group)) {
            double ns = sign * linkNs(edge, host);
            change += addLoad(host, ns) + addLoad(hostOf[edge.group()], ns);
        }
        return change;
    }

    private double addLoad(int host, double ns) {
        loads[host] += ns;
        return ns * (2 * loads[host] - ns);
    }

    private String justify(int group) {
        int own = hostOf[group];
        int other = bestOther(group);
        String given = groups.get(group).reason();
        if (other < 0) {
            return given.isEmpty() ? "no other worker can take it" : given;
        }
        if (isNeededWhereItIs(group)) {
            return Placement.join(given, "every worker is to be used");
        }
        double here = Math.max(loads[own], loads[other]);
        move(group, other);
        double there = Math.max(loads[own], loads[other]);
        move(group, own);
        return Placement.join(
                given,
                String.format(
                        Locale.ROOT,
                        "by device and link cost, the busier of %s and %s takes %,.1f ns a source row with it here, and %,.1f with it there",
                        hosts.get(own).name(),
                        hosts.get(other).name(),
                        here,
                        there));
    }
}
