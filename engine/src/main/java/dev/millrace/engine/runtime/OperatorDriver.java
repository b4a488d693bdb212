package dev.millrace.engine.runtime;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.batch.Signal;
import dev.millrace.engine.checkpoint.Entry;
import dev.millrace.engine.checkpoint.Saveable;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.checkpoint.StateReader;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/**
 * Runs an operator on its lane. Signals from any thread bump a counter, and only the first of them schedules the drain
 * loop, so the operator and every field here have one thread.
 */
final class OperatorDriver {
    /** After this many steps the lane's other tasks get a turn. */
    private static final int STEPS_PER_TURN = 8;

    private final Operator operator;
    private final Meter meter;
    private final Lane lane;
    private final Gate gate;
    private final Outlet outlet;
    private final List<Inlet> inlets = new ArrayList<>();
    private final BitSet finished = new BitSet();
    private final AtomicInteger wakeUps = new AtomicInteger(1);
    private final Clocks clocks;
    private final Member member;
    private final Alignment alignment;
    private final Outbox ready;
    private final Barriers barriers;

    private long watermark = Long.MIN_VALUE;
    private @Nullable Disposable timer;
    private long lastReadNs = System.nanoTime();
    private int nextInput;
    private boolean silencePending;
    /** Whether it has failed, or had ended before the run was resumed. */
    private boolean spent;

    private boolean closed;

    /** See {@link Alignment} for the holds. */
    OperatorDriver(
            Operator operator, Meter meter, Member member, List<Consumer<Boolean>> holds, int readers, Gate gate) {
        this.member = member;
        alignment = new Alignment(inlets, holds);
        this.operator = operator;
        this.meter = meter;
        this.gate = gate;
        ready = new Outbox(meter);
        barriers = new Barriers(member, alignment, ready, this::persist, meter.pool());
        lane = meter.stage().lanes().getFirst();
        outlet = new Outlet(readers, this::wake);
        clocks = new Clocks(meter.inputs());
        operator.onProgress(this::wake);
    }

    Flux<Signal> connect(List<Flux<Signal>> inputs, Consumer<Throwable> onFailure) {
        spent = member.saved().map(Entry::hasEnded).orElse(false);
        Optional<StateReader> saved = member.saved().filter(_ -> !spent).map(Entry::reader);
        saved.ifPresent(this::persist);
        for (Flux<Signal> input : inputs) {
            List<Batch> waiting =
                    saved.map(in -> in.keep(List.of(), meter.pool())).orElse(List.of());
            inlets.add(input.subscribeWith(new Inlet(meter.flow().prefetch(), waiting, this::wake, onFailure)));
        }
        // The count began at one, so that nothing drained while the inlets were being added.
        schedule();
        return outlet;
    }

    private void persist(State state) {
        clocks.persist(state);
        operator.persist(state);
        ready.persist(state);
    }

    /** The sources have been asked for a barrier. */
    void expectBarrier(long id) {
        if (has(OperatorStep.Trait.RELEASES_IN_BULK)) {
            barriers.expect(id, this::wake);
        }
    }

    private void wake() {
        if (wakeUps.getAndIncrement() == 0) {
            schedule();
        }
    }

    private void schedule() {
        gate.submit(lane, this::drain);
    }

    private void drain() {
        for (int steps = 0; steps < STEPS_PER_TURN; steps++) {
            int seen = wakeUps.get();
            if (!step() && wakeUps.addAndGet(-seen) == 0) {
                return;
            }
        }
        schedule();
    }

    /** Does one piece of work, and says whether there was any. */
    private boolean step() {
        if (closed) {
            return false;
        }
        if (outlet.isAbandoned()) {
            return close();
        }
        if (!ready.isEmpty() && outlet.hasRoom()) {
            outlet.emit(ready.remove());
            return true;
        }
        try {
            if (barriers.isOverdue() && !spent && !outlet.hasRoom()) {
                return overtake();
            }
            if (!ready.isEmpty()) {
                return false;
            }
            if (spent || (isDrained() && (operator.isSatisfied() || finished.cardinality() == inlets.size()))) {
                // Waiting for room also makes sure that every reader has subscribed.
                return outlet.hasRoom() && close();
            }
            return poll() || passTime() || passSilence() || feed() || passBarrier();
        } catch (RuntimeException problem) {
            ready.add(meter.failure(problem));
            spent = true;
            return true;
        }
    }

    private boolean has(OperatorStep.Trait trait) {
        return meter.stage().last().has(trait);
    }

    private boolean isDrained() {
        return !operator.hasOutput() && !operator.isBusy();
    }

    private boolean passTime() {
        long reached =
                operator.hasOutput() || !meter.output().isTimed() ? watermark : operator.watermark(clocks.combined());
        // The end of time is told by completing. A step that never holds its input back must not queue behind this.
        if (reached <= watermark
                || reached == Long.MAX_VALUE
                || (has(OperatorStep.Trait.DROPS_STALE_ROWS) && !outlet.hasRoom())) {
            return false;
        }
        watermark = reached;
        ready.add(new Signal.Watermark(reached));
        return true;
    }

    private boolean poll() {
        if (!operator.hasOutput() || !outlet.hasRoom()) {
            return false;
        }
        long nowNs = System.nanoTime();
        long delayNs = operator.delayNs(nowNs);
        if (delayNs > 0) {
            cancelTimer();
            timer = lane.scheduler().schedule(this::wake, delayNs, TimeUnit.NANOSECONDS);
            return false;
        }
        takeOutput(nowNs);
        return true;
    }

    private void takeOutput(long nowNs) {
        Outcome outcome = operator.poll(nowNs);
        meter.record(0, outcome.good().rows(), nowNs);
        outcome.good().places().readNoLaterThan(lastReadNs);
        outcome.toSignals(meter.flow().badRowsInPlace()).forEach(ready::add);
    }

    private boolean feed() {
        boolean followsTime = has(OperatorStep.Trait.FOLLOWS_TIME);
        for (int turn = 0; turn < inlets.size() && !operator.isSatisfied(); turn++) {
            int input = nextInput;
            nextInput = (nextInput + 1) % inlets.size();
            if (!finished.get(input)
                    && operator.wants(input)
                    && (!followsTime || clocks.isLast(input))
                    && feed(input)) {
                return true;
            }
        }
        if (meter.flow().spills() && isDrained()) {
            inlets.forEach(Inlet::overdraw);
        }
        return false;
    }

    private boolean feed(int input) {
        Inlet inlet = inlets.get(input);
        Signal signal = inlet.peek();
        if (signal == null) {
            return inlet.isExhausted() && finish(input);
        }
        if ((operator.isBusy() && !(signal instanceof Batch || signal instanceof Signal.Watermark))
                || (signal instanceof Signal.Barrier && member.isCheckpointed())) {
            return false;
        }
        inlet.poll();
        alignment.updateHolds();
        switch (signal) {
            case Batch batch -> accept(input, batch);
            case Signal.Watermark mark -> {
                operator.hear(input, mark.time());
                tell(clocks.advance(input, mark.time()));
            }
            case Signal.Idle _ -> {
                tell(clocks.fallSilent(input));
                silencePending = true;
            }
            case Signal.BadRows _, Signal.Barrier _, Signal.Failure _ -> ready.add(signal);
        }
        spent = signal instanceof Signal.Failure;
        return true;
    }

    private boolean passBarrier() {
        Optional<Signal.Barrier> barrier = isDrained() ? barriers.next() : Optional.empty();
        // Rows may have come, or work on other lanes may have ended, since the operator last declined them.
        if (barrier.isEmpty() || passTime() || feed()) {
            return barrier.isPresent();
        }
        spent = !barriers.pass(barrier.get());
        return true;
    }

    /** Takes all of the output into memory, if the budget allows, and passes the barrier ahead of it. */
    private boolean overtake() {
        if (operator.hasOutput() && meter.pool().hasSlack()) {
            takeOutput(System.nanoTime());
            return true;
        }
        Optional<Signal.Barrier> barrier = isDrained() ? barriers.overtaking() : Optional.empty();
        barrier.ifPresent(due -> spent = !barriers.pass(due));
        return barrier.isPresent();
    }

    private void accept(int input, Batch batch) {
        long startNs = System.nanoTime();
        Batch timely =
                clocks.resume(input) ? withoutLateRows(batch, meter.inputs().get(input)) : batch;
        if (timely.rows() > 0) {
            operator.accept(input, timely);
        } else {
            timely.release();
        }
        meter.record(batch.rows(), 0, startNs);
        lastReadNs = batch.places().readNs();
    }

    private Batch withoutLateRows(Batch batch, Schema schema) {
        Outcome sifted = clocks.siftLate(batch, schema, meter);
        batch.release();
        if (!sifted.gaps().isEmpty()) {
            ready.add(new Signal.BadRows(
                    sifted.gaps().stream().map(Outcome.Gap::row).toList()));
        }
        return sifted.good();
    }

    private boolean finish(int input) {
        finished.set(input);
        operator.finish(input);
        tell(clocks.advance(input, Long.MAX_VALUE));
        silencePending = true;
        return true;
    }

    private void tell(boolean timeMoved) {
        if (timeMoved) {
            operator.advance(clocks.combined());
        }
    }

    /** Follows all that the silence itself has released. */
    private boolean passSilence() {
        boolean silent = silencePending && isDrained() && clocks.areAllIdle();
        if (silent) {
            silencePending = false;
            ready.add(new Signal.Idle());
        }
        return silent;
    }

    private boolean close() {
        closed = true;
        cancelTimer();
        inlets.forEach(Inlet::abandon);
        alignment.updateHolds();
        ready.release();
        operator.close();
        member.end(Saveable.NOTHING);
        outlet.complete();
        return true;
    }

    private void cancelTimer() {
        if (timer != null) {
            timer.dispose();
        }
    }
}
