package dev.millrace.cluster;

import static java.util.Objects.requireNonNull;

import dev.millrace.cluster.Records.Enrolment;
import dev.millrace.cluster.Talk.*;
import dev.millrace.engine.checkpoint.Checkpoint;
import dev.millrace.engine.checkpoint.CheckpointStore;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.plan.Plan;
import dev.millrace.engine.plan.Stage;
import dev.millrace.engine.runtime.Checkpointer;
import dev.millrace.engine.runtime.Cuts;
import dev.millrace.engine.runtime.Execution;
import dev.millrace.engine.runtime.Recovery;
import dev.millrace.engine.runtime.Summary;
import dev.millrace.scheduler.Explanation;
import dev.millrace.scheduler.Part;
import dev.millrace.spi.Cluster;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;

/** One placement of a run, from the checkpoint that it resumes to its end. */
final class Attempt {
    /** A failure breaks links at once, and the word on its cause can come a little later. */
    private static final Duration CAUSE_PATIENCE = Duration.ofSeconds(1);

    private static final Duration SETTLING = Duration.ofSeconds(1);

    final Execution execution;
    final Optional<Checkpointer> checkpointer;
    final List<String> discarded = new ArrayList<>();
    final long resumedFrom;
    private final Client client;
    private final Graph graph;
    private final Membership membership;
    private final List<Part> parts;
    private final Deployment deployment;
    private final PartLinks links;
    private final Set<String> stateKeys = new HashSet<>();
    private Map<String, Enrolment> considered;
    private @Nullable Instant joinedAt;
    private Set<String> held = Set.of();
    private boolean owesResults;
    private @Nullable Explanation explanation;

    /** The caller holds the state directory's lock. */
    Attempt(Client client, Graph graph, Cluster.@Nullable Saving saving, BooleanSupplier cancelled)
            throws IOException, InterruptedException {
        this.client = client;
        this.graph = graph;
        membership = client.membership();
        considered = Client.available(membership);
        Consumer<String> onNotice = client.submitter.onNotice();
        CheckpointStore store = saving == null ? null : new CheckpointStore(saving.directory());
        try (Checkpoint from = store == null ? Checkpoint.NONE : store.recover(onNotice)) {
            resumedFrom = from.id();
            parts = client.place(graph, considered, from.entries().keySet());
            deployment = new Deployment(client, membership, parts, considered);
            try {
                deployment.orderRun(graph.derivations(), saving, from.id());
                Plan plan = client.planOwn(parts);
                plan.notices().forEach(client::noticeOnce);
                for (Ready ready : deployment.awaitReady(cancelled)) {
                    stateKeys.addAll(ready.stateKeys());
                    discarded.addAll(ready.discarded());
                }
                discarded.forEach(key -> onNotice.accept(Checkpointer.unused(key)));
                links = deployment.ownLinks();
                checkpointer = saving == null
                        ? Optional.empty()
                        : Optional.of(Checkpointer.lead(
                                plan,
                                new Recovery(
                                        requireNonNull(store),
                                        from.only(key -> !stateKeys.contains(key)),
                                        Client.NAME,
                                        saving.discardsMisfits()),
                                saving.every(),
                                links,
                                deployment,
                                onNotice));
                execution = checkpointer.isPresent() ? checkpointer.get().run() : Execution.start(plan, null, links);
                stateKeys.addAll(Cuts.keysOf(plan));
                execution.cuts().ifPresent(cuts -> discarded.addAll(cuts.discarded()));
            } catch (InterruptedException | RuntimeException problem) {
                deployment.close();
                throw problem;
            }
        }
    }

    /** Whether another placement could go on from a checkpoint with no row lost. */
    boolean canResume() {
        return checkpointer.isPresent() && execution.plan().stages().stream().noneMatch(Stage::cannotReplay);
    }

    String workers() {
        return deployment.workers().isEmpty() ? "no worker" : Messages.list(deployment.workers());
    }

    /** Outputs are committed at checkpoints, so after an interruption the first is taken as soon as it has results. */
    void hasten() {
        owesResults = true;
    }

    /**
     * Watches over the placement until it ends, and frees it. It is stopped when the user asks, and also at a
     * checkpoint when workers have come or are going.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // A checkpoint that fails ends the run.
    Summary attend(BooleanSupplier stopping) throws InterruptedException {
        Changes changes = client.changes;
        CompletableFuture<Summary> end = execution.end().whenComplete((_, _) -> changes.signal());
        Disposable notices = execution.remarks().subscribe(client.submitter.onNotice());
        try (deployment) {
            for (long seen = changes.count(); !execution.end().isDone(); seen = changes.count()) {
                deployment.trouble().ifPresent(execution::fail);
                holdSources();
                if (owesResults && execution.progress().rowsWritten() > 0) {
                    owesResults = false;
                    checkpointer.ifPresent(Checkpointer::request);
                }
                if (!execution.isStopping() && (stopping.getAsBoolean() || (canResume() && shouldMove()))) {
                    stop();
                }
                changes.awaitAfter(seen, SETTLING);
            }
            if (execution.end().isCompletedExceptionally()) {
                throw diagnose(execution.end().exceptionNow());
            }
            if (checkpointer.isEmpty()) {
                deployment.awaitEnd();
            }
            return progress();
        } finally {
            notices.dispose();
            execution.cancel();
            end.exceptionally(_ -> execution.progress()).join();
        }
    }

    private void stop() throws InterruptedException {
        if (checkpointer.isEmpty()) {
            deployment.announceStop();
        }
        execution.stop();
    }

    private RuntimeException diagnose(Throwable failure) throws InterruptedException {
        if (!Talk.isCutOff(failure)) {
            return Failures.unchecked(failure);
        }
        client.changes.await(() -> deployment.cause().isPresent(), CAUSE_PATIENCE);
        return deployment.cause().orElse(Failures.unchecked(failure));
    }

    private void holdSources() {
        Set<String> wanted = Stream.concat(
                        links.held().stream(), deployment.statuses().flatMap(status -> status.held().stream()))
                .collect(Collectors.toSet());
        wanted.stream().filter(source -> !held.contains(source)).forEach(source -> execution.hold(source, true));
        held.stream().filter(source -> !wanted.contains(source)).forEach(source -> execution.hold(source, false));
        held = wanted;
    }

    /** Workers tend to join in groups, so a newcomer counts only after a moment. */
    private boolean shouldMove() {
        Map<String, Enrolment> workers = Client.available(membership);
        if (!workers.keySet().containsAll(deployment.workers())) {
            return true;
        }
        if (considered.values().containsAll(workers.values())) {
            return false;
        }
        joinedAt = Objects.requireNonNullElse(joinedAt, Instant.now());
        if (Instant.now().isBefore(joinedAt.plus(SETTLING))) {
            return false;
        }
        considered = workers;
        joinedAt = null;
        return client.place(graph, workers, stateKeys).size() > parts.size();
    }

    synchronized Explanation explain() {
        if (explanation == null) {
            explanation = client.explain(graph, parts);
        }
        return explanation.with(progress());
    }

    /** The stages of the submitting process come first, and then each worker's. */
    Summary progress() {
        Summary own = execution.progress();
        List<Summary> all = Stream.concat(Stream.of(own), deployment.statuses().map(Status::figures))
                .toList();
        return new Summary(
                own.rowsRead(),
                own.rowsWritten(),
                own.rowsRejected(),
                own.elapsed(),
                own.stopped(),
                all.stream().mapToLong(Summary::memoryBytes).sum(),
                all.stream().mapToLong(Summary::peakMemoryBytes).sum(),
                all.stream().flatMap(part -> part.stages().stream()).toList());
    }
}
