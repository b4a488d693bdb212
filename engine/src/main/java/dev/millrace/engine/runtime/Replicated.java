package dev.millrace.engine.runtime;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.batch.Signal;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.plan.Flowing;
import java.util.List;
import java.util.function.BiFunction;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Spreads the batches of a stateless stage over its lanes, and puts the results back in order. */
final class Replicated {
    private final BiFunction<Batch, Lane, Outcome> work;
    private final Meter meter;
    private final Gate gate;

    /** {@code work} borrows the batch, and is called on the lane. */
    Replicated(BiFunction<Batch, Lane, Outcome> work, Meter meter, Gate gate) {
        this.work = work;
        this.meter = meter;
        this.gate = gate;
    }

    Flux<Signal> connect(Flux<Signal> input) {
        Flowing flow = meter.flow();
        return input.concatMap(this::cut, flow.prefetch())
                .flatMapSequential(this::dispatch, flow.concurrency(), 1)
                .doOnDiscard(Signal.class, Signal::release);
    }

    /** Rows may grow here, so a batch from upstream can be too long. */
    private Flux<Signal> cut(Signal signal) {
        int limit = meter.batchRows();
        if (!(signal instanceof Batch batch) || batch.rows() <= limit) {
            return Flux.just(signal);
        }
        return Flux.<Signal, Integer>generate(
                () -> 0,
                (from, pieces) -> {
                    int rows = Math.min(limit, batch.rows() - from);
                    pieces.next(batch.view(from, rows));
                    if (from + rows == batch.rows()) {
                        pieces.complete();
                    }
                    return from + rows;
                },
                _ -> batch.release());
    }

    private Flux<Signal> dispatch(Signal signal) {
        if (!(signal instanceof Batch batch)) {
            return Flux.just(signal);
        }
        return Mono.<List<Signal>>create(result -> {
                    Lane lane = Lane.leastBusy(meter.stage().lanes());
                    lane.submit(() -> gate.run(() -> result.success(apply(batch, lane))));
                })
                .flatMapIterable(signals -> signals);
    }

    private List<Signal> apply(Batch batch, Lane lane) {
        long startNs = System.nanoTime();
        try {
            Outcome outcome = work.apply(batch, lane);
            meter.record(batch.rows(), outcome.good().rows(), startNs);
            return outcome.toSignals(meter.flow().badRowsInPlace());
        } catch (RuntimeException problem) {
            return List.of(meter.failure(problem));
        } finally {
            batch.release();
        }
    }
}
