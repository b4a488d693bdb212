package dev.millrace.engine.runtime;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.LinkStep;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.plan.Plan;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * One run of a plan. The first of success, failure and cancellation decides how it ends; then the gate closes, and when
 * the last task has left, the outputs are settled and all memory is freed.
 */
public final class Execution {
    private static final int KEPT_NOTICES = 32;
    private static final Duration STALL_PATIENCE = Duration.ofSeconds(10);

    private final Plan plan;
    private final Links links;
    private final Pool pool;
    private final Probes probes;
    private final Outputs outputs;
    private final @Nullable Cuts cuts;
    private final Gate gate = new Gate(this::fail, this::settleLater);
    private final Wiring wiring = new Wiring(this, gate);
    private final List<Meter> meters = new ArrayList<>();
    private final AtomicLong openSinks;
    private final AtomicReference<@Nullable Optional<RuntimeException>> verdict = new AtomicReference<>();
    private final CompletableFuture<Summary> settled = new CompletableFuture<>();
    private volatile CompletableFuture<Summary> end = settled;
    private final long startNs = System.nanoTime();
    private volatile boolean stopping;
    private final Sinks.Many<String> notices = Sinks.many().replay().limit(KEPT_NOTICES);
    private volatile @Nullable Governor governor;

    private record Governor(Thread thread, Runnable wake) {}

    private Execution(Plan plan, @Nullable Recovery recovery, Links links) {
        this.links = links;
        this.plan = plan;
        probes = new Probes(plan);
        cuts = recovery == null ? null : new Cuts(this, recovery);
        outputs = new Outputs(plan.isFinite(), Optional.ofNullable(cuts).map(Cuts::resumption));
        pool = new Pool(plan.settings().memoryBytes(), plan.memoryBound());
        openSinks = new AtomicLong(plan.stages().stream()
                .filter(stage -> stage.step() instanceof SinkStep || stage.step() instanceof LinkStep.Outbound)
                .count());
        plan.stages().forEach(stage -> meters.add(new Meter(stage, plan.flows().get(meters.size()), this)));
    }

    /** Starts a run, or throws a {@link PipelineException} if an output cannot be opened. */
    public static Execution start(Plan plan) {
        return start(plan, null, Links.NONE);
    }

    /** As {@link #start(Plan)}. With a recovery, the run resumes, and goes on until its {@link #govern governor} ends it. */
    public static Execution start(Plan plan, @Nullable Recovery recovery, Links links) {
        Execution run = new Execution(plan, recovery, links);
        run.gate.run(() -> {
            Optional.ofNullable(plan.rejects()).ifPresent(run.outputs::open);
            run.wiring.start(run.meters);
        });
        if (Objects.requireNonNullElse(run.verdict.get(), Optional.empty()).orElse(null)
                instanceof PipelineException mistake) {
            run.end.exceptionally(_ -> run.progress()).join();
            throw mistake;
        }
        return run;
    }

    /**
     * Starts the thread that takes the run's checkpoints and at last {@link #conclude concludes} it. It is interrupted
     * if the run ends otherwise.
     *
     * @param wake is called when the run is asked to stop, or has drained
     * @param lock is closed after the outputs, and before the run's end is told
     */
    public void govern(String name, Runnable work, Runnable wake, Closeable lock) {
        Thread thread = Thread.ofPlatform().daemon().name(name).unstarted(() -> gate.run(work));
        end = end.whenComplete((_, _) -> close(lock));
        governor = new Governor(thread, wake);
        thread.start();
        if (verdict.get() != null) {
            thread.interrupt();
        } else if (isDrained()) {
            wake.run();
        }
    }

    private static void close(Closeable lock) {
        try {
            lock.close();
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
    }

    /** Ends a run with checkpoints, whose last one has been published. */
    public void conclude() {
        decide(Optional.empty());
    }

    public Optional<Cuts> cuts() {
        return Optional.ofNullable(cuts);
    }

    /** Whether every sink has had its last row. */
    public boolean isDrained() {
        return openSinks.get() == 0;
    }

    /** Completes once everything is written and freed. */
    public CompletableFuture<Summary> end() {
        return end.copy();
    }

    /** Ends the sources, and lets the rows in flight reach the sinks. With checkpoints, the streams are left open. */
    public void stop() {
        stopping = true;
        wiring.stopSources();
        wakeGovernor();
    }

    private void wakeGovernor() {
        Optional.ofNullable(governor).ifPresent(own -> own.wake().run());
    }

    /** Ends at once, and commits nothing. */
    public void cancel() {
        fail(new RunException("the run was cancelled"));
    }

    public Summary progress() {
        List<Summary.StageFigures> figures = meters.stream().map(Meter::figures).toList();
        long read = 0;
        long written = 0;
        for (int i = 0; i < figures.size(); i++) {
            read += plan.stages().get(i).step() instanceof SourceStep
                    ? figures.get(i).rowsIn()
                    : 0;
            written += plan.stages().get(i).step() instanceof SinkStep
                    ? figures.get(i).rowsOut()
                    : 0;
        }
        return new Summary(
                read,
                written,
                outputs.rejected(),
                Duration.ofNanos(System.nanoTime() - startNs),
                wiring.wasCutShort() && (cuts == null || !isDrained()),
                pool.usedBytes(),
                pool.peakBytes(),
                figures);
    }

    /** What its steps have to tell, starting with the latest few from before the subscription. */
    public Flux<String> notices() {
        return notices.asFlux();
    }

    synchronized void notice(String text) {
        notices.tryEmitNext(text).orThrow();
    }

    /** Looks at the run once in every period, and says who waits for what whenever it has newly come to a halt. */
    public Flux<String> stalls(Duration period) {
        return Flux.interval(period)
                .onBackpressureDrop()
                .map(_ -> new Backlog(meters))
                .buffer(2, 1)
                .map(pair -> pair.getFirst().isLevelWith(pair.getLast())
                        ? pair.getLast().describe()
                        : "")
                .takeWhile(_ -> verdict.get() == null)
                .distinctUntilChanged()
                .filter(waits -> !waits.isEmpty())
                .map(waits -> "the pipeline " + Messages.quote(plan.name()) + " has stalled: " + waits);
    }

    /** Its notices and stalls, until it ends. */
    public Flux<String> remarks() {
        return stalls(STALL_PATIENCE)
                .mergeWith(notices())
                .takeUntilOther(Mono.fromFuture(this::end).onErrorComplete());
    }

    /** Keeps a source's rows back while barriers still pass, or undoes one such call. */
    public void hold(String source, boolean held) {
        wiring.hold(source, held);
    }

    Links links() {
        return links;
    }

    public Plan plan() {
        return plan;
    }

    public Probes probes() {
        return probes;
    }

    /** The memory in use on accelerators. */
    public long deviceBytes() {
        return wiring.deviceBytes();
    }

    public Pool pool() {
        return pool;
    }

    Gate gate() {
        return gate;
    }

    Wiring wiring() {
        return wiring;
    }

    Outputs outputs() {
        return outputs;
    }

    public boolean isStopping() {
        return stopping;
    }

    void sinkEnded() {
        if (openSinks.decrementAndGet() > 0) {
            return;
        }
        if (cuts == null) {
            conclude();
        } else {
            wakeGovernor();
        }
    }

    public void fail(Throwable failure) {
        decide(Optional.of(
                failure instanceof RunException || failure instanceof PipelineException
                        ? (RuntimeException) failure
                        : new RunException(Messages.reason(failure), failure)));
    }

    private void decide(Optional<RuntimeException> failure) {
        boolean isFirst = verdict.compareAndSet(null, failure);
        if (isFirst) {
            wiring.halt();
            Optional.ofNullable(governor).ifPresent(own -> own.thread().interrupt());
        }
        // Steps that a limit has outrun may not have heard of it yet, and still hold memory.
        if (isFirst && failure.isEmpty() && isDrained()) {
            gate.closeWhenIdle();
        } else {
            gate.close();
        }
    }

    /** Settling does I/O, so it cannot run on a lane, nor on a thread that was interrupted. */
    private void settleLater() {
        Thread.ofPlatform().daemon().name("millrace-end").start(this::settle);
    }

    private void settle() {
        Optional<? extends Exception> failure = requireNonNull(verdict.get());
        try (pool) {
            wiring.close();
            // Half of a finite job must not take the place of an earlier, whole result.
            if (failure.isEmpty() && cuts == null && !(plan.isFinite() && wiring.wasCutShort())) {
                outputs.commit();
            }
        } catch (IOException | RuntimeException problem) {
            failure = failure.isPresent() ? failure : Optional.of(problem);
        }
        Optional<IOException> closing = outputs.close();
        Exception first = failure.isPresent() ? failure.get() : closing.orElse(null);
        if (first == null) {
            settled.complete(progress());
        } else {
            settled.completeExceptionally(
                    first instanceof IOException
                            ? new RunException("cannot write: " + Messages.reason(first), first)
                            : first);
        }
    }
}
