package dev.millrace.engine.runtime;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.batch.Signal;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.plan.Chain;
import dev.millrace.engine.plan.Flowing;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Spreads the batches of a stateless stage over its lanes, and puts the results back in order. */
final class Replicated {
    /** A stage's work on one batch. */
    interface Work {
        /** Is called on the lane, and borrows the batch until it has given the outcome of each part, in order. */
        CompletableFuture<List<Outcome>> start(Batch batch, Lane lane);

        static Work atOnce(BiFunction<Batch, Lane, Outcome> work) {
            return (batch, lane) -> CompletableFuture.completedFuture(List.of(work.apply(batch, lane)));
        }
    }

    /** Waking a lane takes about this long. */
    private static final double HAND_OVER_NS = 20_000;

    /** The longest that one task should keep a lane from other runs. */
    private static final double SLICE_NS = 1_000_000;

    private final Work work;
    private final Meter meter;
    private final Gate gate;
    private final boolean prefersInPlace;

    /** Whether it is a chain that computes nothing, and only renames or drops columns. */
    private final boolean isFree;

    private final Draining draining = new Draining();
    private final AtomicInteger inWork = new AtomicInteger();
    private volatile double leastRowNs = Double.MAX_VALUE;
    private volatile double lastRowNs;

    Replicated(Work work, Meter meter, Gate gate) {
        this.work = work;
        this.meter = meter;
        this.gate = gate;
        Chain chain = meter.stage().isOffloaded() ? null : meter.stage().chain();
        prefersInPlace = chain != null && meter.latency().isZero();
        isFree = chain != null && chain.program().outputs().isEmpty();
    }

    Flux<Signal> connect(Flux<Signal> input) {
        Flowing flow = meter.flow();
        return draining.around(
                input,
                signals -> Slicing.of(signals, this::mostRows, flow.prefetch())
                        .flatMapSequential(this::dispatch, flow.concurrency(), 1));
    }

    /** A batch from upstream can be too long, as rows may grow here, or as other runs are waiting for the lanes. */
    private int mostRows() {
        boolean slices =
                !meter.stage().isOffloaded() && meter.stage().lanes().getFirst().isShared();
        return slices ? Math.clamp((long) (SLICE_NS / lastRowNs), 1, meter.batchRows()) : meter.batchRows();
    }

    private Flux<Signal> dispatch(Signal signal) {
        if (!(signal instanceof Batch batch) || draining.isCancelled()) {
            return Flux.just(signal);
        }
        Lane lane = laneFor(batch);
        // With nothing of this stage in work, the lane's scratch memory for it is free for another thread.
        boolean isQuick = inWork.getAndIncrement() == 0 && prefersInPlace && leastRowNs * batch.rows() < HAND_OVER_NS;
        if (isFree || isQuick) {
            List<Signal> signals = new ArrayList<>(1);
            gate.run(() -> signals.addAll(apply(batch, lane).join()));
            return signals.size() == 1 ? Flux.just(signals.getFirst()) : Flux.fromIterable(signals);
        }
        return Mono.<List<Signal>>create(result -> gate.submit(
                        lane, () -> gate.stayUntil(apply(batch, lane).thenAccept(result::success))))
                .flatMapIterable(signals -> signals);
    }

    private Lane laneFor(Batch batch) {
        List<Lane> lanes = meter.stage().lanes();
        Lane free = Lane.leastBusy(lanes);
        return meter.stage().isOffloaded() ? batch.deviceCopies().laneAmong(lanes, free) : free;
    }

    private CompletableFuture<List<Signal>> apply(Batch batch, Lane lane) {
        long startNs = System.nanoTime();
        return CompletableFuture.completedFuture(batch)
                .thenCompose(_ -> draining.isCancelled()
                        ? CompletableFuture.completedFuture(List.<Outcome>of())
                        : work.start(batch, lane))
                .thenApply(outcomes -> {
                    List<Signal> signals = new ArrayList<>();
                    long made = 0;
                    for (Outcome outcome : outcomes) {
                        made += outcome.good().rows();
                        signals.addAll(outcome.toSignals(meter.flow().badRowsInPlace()));
                    }
                    meter.record(batch.rows(), made, startNs);
                    lastRowNs = (double) (System.nanoTime() - startNs) / batch.rows();
                    leastRowNs = Math.min(leastRowNs, lastRowNs);
                    return signals;
                })
                .exceptionally(wrapped -> List.of(meter.failure(requireNonNull(wrapped.getCause()))))
                .whenComplete((_, _) -> {
                    batch.release();
                    inWork.decrementAndGet();
                });
    }
}
