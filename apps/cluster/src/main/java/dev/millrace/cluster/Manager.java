package dev.millrace.cluster;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.checkpoint.DirectoryLock;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.runtime.Checkpointer;
import dev.millrace.engine.runtime.Execution;
import dev.millrace.engine.runtime.Summary;
import dev.millrace.scheduler.Explanation;
import dev.millrace.spi.Cluster;
import dev.millrace.spi.Job;
import dev.millrace.transport.links.LinkException;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Manages one run on a cluster from the submitting process: whenever a placement is lost or outdated, it makes another. */
final class Manager implements Job {
    /** How long a run waits for the workers or the coordinator that it needs. */
    private static final Duration PLACING_PATIENCE = Duration.ofMinutes(1);

    private static final Duration RETRY = Duration.ofSeconds(1);

    /** Losses in a row, with no checkpoint between, that show trouble which placing again will not cure. */
    private static final int MOST_LOSSES = 5;

    private final Client client;
    private final Graph graph;
    private final Cluster.@Nullable Saving saving;
    private final Closeable lock;
    private final CompletableFuture<Summary> end = new CompletableFuture<>();
    private volatile Attempt attempt;
    private volatile Optional<Checkpointer.Taken> earlierCheckpoint = Optional.empty();
    private volatile boolean stopping;
    private volatile boolean cancelled;
    private int losses;

    private Manager(Client client, Graph graph, Cluster.@Nullable Saving saving, Closeable lock)
            throws IOException, InterruptedException {
        this.client = client;
        this.graph = graph;
        this.saving = saving;
        this.lock = lock;
        attempt = place();
    }

    static Manager start(Client client, Graph graph, Cluster.@Nullable Saving saving) {
        try {
            Closeable lock = saving == null ? () -> {} : DirectoryLock.take(saving.directory());
            try {
                Manager manager = new Manager(client, graph, saving, lock);
                Thread.ofPlatform().daemon().name("millrace-manager").start(manager::manage);
                return manager;
            } catch (IOException | InterruptedException | RuntimeException problem) {
                lock.close();
                throw problem;
            }
        } catch (LinkException lost) {
            throw new PipelineException("the run cannot start: " + Messages.reason(lost), lost);
        } catch (IOException problem) {
            throw Checkpointer.unusable(requireNonNull(saving).directory(), problem);
        } catch (InterruptedException interrupt) {
            throw Failures.interrupted(interrupt);
        }
    }

    /** A worker that has just died is still listed, so a placement can be lost before it starts. */
    private Attempt place() throws IOException, InterruptedException {
        while (true) {
            try {
                return new Attempt(client, graph, saving, () -> cancelled);
            } catch (LinkException lost) {
                if (++losses > MOST_LOSSES) {
                    throw lost;
                }
            }
        }
    }

    private void manage() {
        Summary summary;
        try (lock) {
            Optional<Summary> last = attend();
            while (last.isEmpty()) {
                earlierCheckpoint = lastCheckpoint();
                last = placeAgain() ? attend() : Optional.of(stopped(attempt.progress()));
            }
            summary = last.get();
        } catch (IOException | InterruptedException | RuntimeException | Error failure) {
            end.completeExceptionally(
                    failure instanceof RunException ? failure : new RunException(Messages.reason(failure), failure));
            return;
        }
        end.complete(summary);
    }

    /** Gives nothing if the run must be placed again. */
    private Optional<Summary> attend() throws InterruptedException {
        try {
            if (cancelled) {
                attempt.execution.cancel();
            }
            Summary summary = attempt.attend(() -> stopping);
            if (!summary.stopped() || stopping) {
                return Optional.of(summary);
            }
            losses = 0;
            notice("workers have joined or are leaving, so the pipeline moves");
        } catch (RuntimeException failure) {
            if (!Talk.isCutOff(failure) || cancelled) {
                throw failure;
            }
            losses = attempt.checkpointer.flatMap(Checkpointer::last).isPresent() ? 1 : losses + 1;
            if (!attempt.canResume() || losses > MOST_LOSSES) {
                throw new RunException(Messages.reason(failure) + ". " + whyNoFailover(), failure);
            }
            notice(Messages.reason(failure));
        }
        return Optional.empty();
    }

    private String whyNoFailover() {
        if (saving == null) {
            return "With --state and a directory that the workers share, the run would have gone on";
        }
        return attempt.canResume()
                ? "The run has been placed " + losses + " times without reaching a checkpoint"
                : "The run cannot go back to its checkpoint, as a source cannot replay its input";
    }

    /** Waits for the workers that the pipeline needs. Says false if the run was stopped meanwhile. */
    private boolean placeAgain() throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(PLACING_PATIENCE);
        for (boolean first = true; !stopping; first = false) {
            if (cancelled) {
                throw new RunException("the run was cancelled");
            }
            long seen = client.changes.count();
            try {
                attempt = place();
                attempt.hasten();
                notice("resuming from " + (attempt.resumedFrom == 0 ? "the start" : "checkpoint " + attempt.resumedFrom)
                        + " on " + attempt.workers() + "; the figures count from here");
                return true;
            } catch (PipelineException obstacle) {
                if (Instant.now().isAfter(deadline)) {
                    throw new RunException(
                            "the pipeline cannot be placed again: " + Messages.reason(obstacle), obstacle);
                }
                if (first) {
                    notice("waiting up to a minute to place the pipeline again: " + Messages.reason(obstacle));
                }
                client.changes.awaitAfter(seen, RETRY);
            }
        }
        return false;
    }

    private static Summary stopped(Summary last) {
        return new Summary(
                last.rowsRead(),
                last.rowsWritten(),
                last.rowsRejected(),
                last.elapsed(),
                true,
                0,
                last.peakMemoryBytes(),
                last.stages());
    }

    private void notice(String text) {
        client.submitter.onNotice().accept(text);
    }

    @Override
    public Execution execution() {
        return attempt.execution;
    }

    @Override
    public Optional<Checkpointer> checkpointer() {
        return attempt.checkpointer;
    }

    @Override
    public Optional<Checkpointer.Taken> lastCheckpoint() {
        return Job.super.lastCheckpoint().or(() -> earlierCheckpoint);
    }

    @Override
    public List<String> discardedState() {
        return List.copyOf(attempt.discarded);
    }

    @Override
    public CompletableFuture<Summary> end() {
        return end.copy();
    }

    @Override
    public void stop() {
        stopping = true;
        client.changes.signal();
    }

    @Override
    public void cancel() {
        cancelled = true;
        attempt.execution.cancel();
        client.changes.signal();
    }

    @Override
    public Summary progress() {
        return end.state() == Future.State.SUCCESS ? end.resultNow() : attempt.progress();
    }

    @Override
    public Explanation explain() {
        return attempt.explain();
    }
}
