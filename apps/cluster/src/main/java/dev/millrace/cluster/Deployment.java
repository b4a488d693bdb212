package dev.millrace.cluster;

import static java.util.Objects.requireNonNull;

import dev.millrace.cluster.Records.*;
import dev.millrace.cluster.Talk.*;
import dev.millrace.cluster.data.PlainData;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.Derivation;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.plan.Settings;
import dev.millrace.engine.runtime.Peers;
import dev.millrace.scheduler.Part;
import dev.millrace.spi.Cluster;
import dev.millrace.transport.links.LinkException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The workers' side of one placement of a run, as its manager sees it. Every placement has an epoch of its own. */
final class Deployment implements Peers, AutoCloseable {
    private static final Duration RELEASE_PATIENCE = Duration.ofSeconds(3);

    /** One worker's part, and the last that was heard of it. */
    private final class Remote {
        final String name;
        final Enrolment worker;
        final Part part;
        final Line line;
        volatile @Nullable Ready ready;
        volatile @Nullable Status status;
        volatile @Nullable Trouble trouble;

        Remote(Enrolment worker, Part part) {
            this.worker = worker;
            this.part = part;
            name = worker.host().name();
            line = new Line(
                    membership.transport,
                    worker.address(),
                    epoch + "/to " + name,
                    epoch + "/from " + name,
                    this::hear,
                    changes::signal);
        }

        private void hear(byte[] message) {
            switch (PlainData.read(message, Answer.class)) {
                case Ready answer -> ready = answer;
                case Status answer -> status = answer;
                case Trouble answer -> trouble = answer;
                case Notice(String text) -> onNotice.accept(name + ": " + text);
            }
            changes.signal();
        }

        void order(Map<Step, Derivation> derivations, @Nullable Resume resume, boolean describes) {
            line.say(PlainData.write(
                    new Order(part, part.settings(settings), addresses, resume, describes), derivations));
        }

        String key() {
            return Records.PARTS + worker.lease() + "/" + epoch;
        }

        boolean says(Predicate<Status> test) {
            return Optional.ofNullable(status).filter(test).isPresent();
        }

        /** Whether it has done all that it was asked. */
        boolean isDone() {
            return says(Status::ended)
                    || Optional.ofNullable(ready).map(Ready::account).isPresent();
        }

        Optional<RuntimeException> complaint() {
            return Optional.ofNullable(trouble).map(told -> told.from(name));
        }

        /** Its line has ended early, with no word on why. */
        Optional<RuntimeException> loss() {
            if (!line.hasEnded() || isDone() || trouble != null) {
                return Optional.empty();
            }
            String why = line.failure()
                    .map(failure -> ": " + Messages.reason(failure))
                    .orElse("");
            return Optional.of(new LinkException(name + " was lost" + why));
        }

        boolean hasLapsed(Map<String, Enrolment> workers) {
            Enrolment now = workers.get(name);
            return now == null || !now.lease().equals(worker.lease());
        }
    }

    private final String epoch;
    private final Membership membership;
    private final Changes changes;
    private final Consumer<String> onNotice;
    private final Settings settings;
    private final Part own;
    private final SequencedMap<String, String> addresses = new LinkedHashMap<>();
    private final List<Remote> remotes = new ArrayList<>();
    private final String pipeline;

    /** The first part is the manager's own. */
    Deployment(Client client, Membership membership, List<Part> parts, Map<String, Enrolment> workers) {
        this.membership = membership;
        own = parts.getFirst();
        epoch = UUID.randomUUID().toString();
        changes = client.changes;
        onNotice = client::noticeOnce;
        settings = client.submitter.settings();
        pipeline = Messages.shorten(own.graph().name(), 200);
        addresses.put(Client.NAME, membership.address());
        for (Part part : parts.subList(1, parts.size())) {
            Enrolment worker = requireNonNull(workers.get(part.host()));
            addresses.put(part.host(), worker.address());
            remotes.add(new Remote(worker, part));
            membership.write(remotes.getLast().key(), new Assignment(pipeline, membership.address()));
        }
    }

    /** Has each worker run its part. With {@code saving}, they resume from the checkpoint and save their state. */
    void orderRun(Map<Step, Derivation> derivations, Cluster.@Nullable Saving saving, long checkpoint) {
        for (Remote remote : remotes) {
            Resume resume = saving == null
                    ? null
                    : new Resume(
                            saving.directory().toAbsolutePath().toString(),
                            checkpoint,
                            partName(remote),
                            saving.discardsMisfits());
            remote.order(derivations, resume, false);
        }
        completed(checkpoint);
    }

    /** Has each worker only plan its part, and give an account of that. */
    void orderAccounts(Map<Step, Derivation> derivations) {
        remotes.forEach(remote -> remote.order(derivations, null, true));
    }

    /** The epoch keeps a worker that comes back from writing over its successor's share. */
    private String partName(Remote remote) {
        return remote.name + "-" + epoch;
    }

    PartLinks ownLinks() {
        return new PartLinks(membership.transport, epoch, own, addresses, changes::signal);
    }

    List<String> workers() {
        return remotes.stream().map(remote -> remote.name).toList();
    }

    /** Waits for every worker's first answer, or throws the trouble that one is in. */
    List<Ready> awaitReady(BooleanSupplier givenUp) throws InterruptedException {
        changes.await(
                () -> givenUp.getAsBoolean()
                        || all(remote -> remote.ready != null)
                        || trouble().isPresent(),
                Changes.FOR_EVER);
        if (!all(remote -> remote.ready != null)) {
            throw trouble().orElseGet(() -> new RunException("the run was cancelled"));
        }
        return remotes.stream().map(remote -> requireNonNull(remote.ready)).toList();
    }

    private boolean all(Predicate<Remote> test) {
        return remotes.stream().allMatch(test);
    }

    /** What has gone wrong, if anything. */
    Optional<RuntimeException> trouble() {
        return cause().or(() -> first(Remote::complaint)).or(() -> first(Remote::loss));
    }

    private Optional<RuntimeException> first(Function<Remote, Optional<RuntimeException>> trouble) {
        return remotes.stream().map(trouble).flatMap(Optional::stream).findFirst();
    }

    /** Trouble that is not just a broken link, which any other trouble also brings about. */
    Optional<RuntimeException> cause() {
        Map<String, Enrolment> workers = membership.read(Records.WORKERS, Enrolment.class);
        for (Remote remote : remotes) {
            Trouble trouble = remote.trouble;
            if (trouble != null && trouble.kind() != Trouble.Kind.CUT_OFF) {
                return Optional.of(trouble.from(remote.name));
            }
        }
        return membership
                .ending()
                .or(() -> remotes.stream()
                        .filter(remote -> !remote.isDone() && remote.hasLapsed(workers))
                        .findFirst()
                        .map(remote -> "the lease of " + remote.name + " has ended"))
                .map(LinkException::new);
    }

    Stream<Status> statuses() {
        return remotes.stream().flatMap(remote -> Stream.ofNullable(remote.status));
    }

    /** Tells the workers that their inputs are about to end early, and waits a while for them to know it. */
    void announceStop() throws InterruptedException {
        direct(new Direction(0, true));
        awaitAll(status -> status.stopping() || status.ended());
    }

    /** Waits a while for the last figures. */
    void awaitEnd() throws InterruptedException {
        awaitAll(Status::ended);
    }

    private void awaitAll(Predicate<Status> test) throws InterruptedException {
        changes.await(() -> all(remote -> remote.says(test) || remote.line.hasEnded()), RELEASE_PATIENCE);
    }

    private void direct(Direction direction) {
        byte[] message = PlainData.write(direction);
        remotes.forEach(remote -> remote.line.say(message));
    }

    @Override
    public void ask(long checkpoint) {
        direct(new Direction(checkpoint, false));
    }

    /** If a worker is lost meanwhile, the manager ends the run, which interrupts this. */
    @Override
    public List<String> awaitParts(long checkpoint) throws InterruptedException {
        changes.await(() -> all(remote -> remote.says(status -> status.saved() >= checkpoint)), Changes.FOR_EVER);
        return remotes.stream().map(this::partName).toList();
    }

    @Override
    public void completed(long checkpoint) {
        membership.write(Records.RUNS + epoch, new Placed(pipeline, workers(), checkpoint));
    }

    /** Takes the parts back, and waits a while for the workers that are left to free them. */
    @Override
    public void close() {
        membership.remove(Records.RUNS + epoch);
        for (Remote remote : remotes) {
            membership.remove(remote.key());
            remote.line.finish();
        }
        try {
            changes.await(
                    () -> membership.ending().isPresent()
                            || all(remote -> remote.line.hasEnded()
                                    || remote.hasLapsed(membership.read(Records.WORKERS, Enrolment.class))),
                    RELEASE_PATIENCE);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        remotes.forEach(remote -> remote.line.close());
    }
}
