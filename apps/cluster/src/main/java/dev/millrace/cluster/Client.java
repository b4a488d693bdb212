package dev.millrace.cluster;

import static java.util.Objects.requireNonNull;

import dev.millrace.cluster.Records.*;
import dev.millrace.cluster.data.PlainData;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.DeviceName;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.plan.Plan;
import dev.millrace.engine.runtime.Cuts;
import dev.millrace.scheduler.Explanation;
import dev.millrace.scheduler.Host;
import dev.millrace.scheduler.Part;
import dev.millrace.scheduler.PlanAccount;
import dev.millrace.scheduler.Spread;
import dev.millrace.spi.Cluster;
import dev.millrace.spi.Job;
import dev.millrace.transport.links.LinkException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Places one engine's pipelines on a cluster. */
final class Client implements Cluster {
    /** What the submitting process is called among the workers. */
    static final String NAME = "client";

    /** Shorter names first, so that w2 comes before w10. */
    private static final Comparator<String> BY_NUMBER =
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    final Changes changes;
    final Submitter submitter;
    private final Network network;
    private final boolean usesAll;
    private final Set<String> noticed = ConcurrentHashMap.newKeySet();
    private final Connection connection;

    Client(Connection connection, Submitter submitter, boolean usesAll) {
        this.connection = connection;
        this.submitter = submitter;
        this.usesAll = usesAll;
        changes = connection.changes;
        network = connection.network;
    }

    Membership membership() {
        return connection.membership();
    }

    @Override
    public Cluster share(Submitter other) {
        return new Client(connection, other, usesAll);
    }

    /** The workers that take new parts. */
    static Map<String, Enrolment> available(Membership membership) {
        Map<String, Enrolment> workers = new TreeMap<>(BY_NUMBER);
        workers.putAll(membership.read(Records.WORKERS, Enrolment.class));
        workers.values().removeIf(worker -> !worker.isAvailable());
        return workers;
    }

    /** Keyed steps stay split as they were where there is saved state, whose keys are given. */
    List<Part> place(Graph graph, Map<String, Enrolment> workers, Set<String> stateKeys) {
        if (workers.isEmpty()) {
            throw new PipelineException("the cluster at " + network.coordinators()
                    + " has no usable worker; start one with 'millrace worker'");
        }
        List<Host> hosts = Stream.concat(
                        Stream.of(Host.typical(NAME, network.own().getHostAddress(), submitter.devices())),
                        workers.values().stream().map(Enrolment::host))
                .toList();
        Function<String, OptionalInt> savedShares = step -> stateKeys.isEmpty()
                ? OptionalInt.empty()
                : OptionalInt.of(IntStream.rangeClosed(2, Spread.MOST_SHARES)
                        .filter(shares -> stateKeys.contains(Cuts.keyOf(Spread.firstShare(step, shares))))
                        .findFirst()
                        .orElse(1));
        DeviceName wish = submitter.settings().device();
        if (wish != null && !wish.worker().isEmpty() && !workers.containsKey(wish.worker())) {
            noticeOnce("the wish for " + wish + " cannot be met; the workers are " + Messages.list(workers.keySet()));
        }
        return Spread.over(
                graph, new Spread.Terms(hosts, PlainData.obstacles(graph.derivations()), savedShares, wish, usesAll));
    }

    Plan planOwn(List<Part> parts) {
        return parts.getFirst().plan(parts.getFirst().settings(submitter.settings()), submitter.devices());
    }

    void noticeOnce(String notice) {
        if (noticed.add(notice)) {
            submitter.onNotice().accept(notice);
        }
    }

    @Override
    public Job start(Graph graph, @Nullable Saving saving) {
        return Manager.start(this, graph, saving);
    }

    @Override
    public Explanation explain(Graph graph) {
        return explain(graph, place(graph, available(membership()), Set.of()));
    }

    /** Has each host plan its part. */
    Explanation explain(Graph graph, List<Part> parts) {
        Membership own = membership();
        Map<String, Enrolment> workers = own.read(Records.WORKERS, Enrolment.class);
        if (!parts.stream().skip(1).map(Part::host).allMatch(workers::containsKey)) {
            throw new RunException("the plan cannot be explained, as one of its workers has gone");
        }
        try (Deployment deployment = new Deployment(this, own, parts, workers)) {
            deployment.orderAccounts(graph.derivations());
            Plan plan = planOwn(parts);
            PlanAccount here = PlanAccount.of(plan, submitter.devices(), NAME, PlanAccount.Detail.KERNELS);
            return Explanation.across(
                    plan,
                    Stream.concat(
                                    Stream.of(here),
                                    deployment.awaitReady(() -> false).stream()
                                            .map(ready -> requireNonNull(ready.account())))
                            .toList());
        } catch (LinkException lost) {
            throw new RunException(Messages.reason(lost), lost);
        } catch (InterruptedException interrupt) {
            throw Failures.interrupted(interrupt);
        }
    }

    @Override
    public String describe() {
        Membership own = membership();
        Map<String, Enrolment> workers = own.read(Records.WORKERS, Enrolment.class);
        StringBuilder text = new StringBuilder(
                "the cluster at " + network.coordinators() + " has " + Messages.count(workers.size(), "worker") + "\n");
        workers.values().forEach(worker -> text.append(worker.describe()));
        own.read(Records.RUNS, Placed.class).values().forEach(run -> text.append(run.describe()));
        return text.toString();
    }

    @Override
    public void close() {
        connection.close();
    }
}
