package dev.millrace.engine.runtime;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Signal;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.graph.Operator;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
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
    private @Nullable Signal ready;
    private @Nullable Disposable timer;
    private int nextInput;
    private boolean failed;
    private boolean closed;

    OperatorDriver(Operator operator, Meter meter, int readers, Gate gate) {
        this.operator = operator;
        this.meter = meter;
        this.gate = gate;
        lane = meter.stage().lanes().getFirst();
        outlet = new Outlet(readers, this::wake);
    }

    Flux<Signal> connect(List<Flux<Signal>> inputs, Consumer<Throwable> onFailure) {
        for (Flux<Signal> input : inputs) {
            inlets.add(input.subscribeWith(new Inlet(meter.flow().prefetch(), this::wake, onFailure)));
        }
        // The count began at one, so that nothing drained while the inlets were being added.
        schedule();
        return outlet;
    }

    private void wake() {
        if (wakeUps.getAndIncrement() == 0) {
            schedule();
        }
    }

    private void schedule() {
        lane.submit(() -> gate.run(this::drain));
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
        Signal signal = ready;
        if (signal != null) {
            if (!outlet.hasRoom()) {
                return false;
            }
            ready = null;
            outlet.emit(signal);
            return true;
        }
        if (failed || (!operator.hasOutput() && (operator.isSatisfied() || finished.cardinality() == inlets.size()))) {
            // Waiting for room also makes sure that every reader has subscribed.
            return outlet.hasRoom() && close();
        }
        try {
            return poll() || feed();
        } catch (RuntimeException problem) {
            ready = meter.failure(problem);
            failed = true;
            return true;
        }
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
        Batch batch = operator.poll(nowNs);
        meter.record(0, batch.rows(), nowNs);
        if (batch.rows() > 0) {
            outlet.emit(batch);
        } else {
            batch.release();
        }
        return true;
    }

    private boolean feed() {
        for (int turn = 0; turn < inlets.size() && !operator.isSatisfied(); turn++) {
            int input = nextInput;
            nextInput = (nextInput + 1) % inlets.size();
            if (!finished.get(input) && operator.wants(input) && feed(input)) {
                return true;
            }
        }
        if (meter.flow().spills() && !operator.hasOutput()) {
            inlets.forEach(Inlet::overdraw);
        }
        return false;
    }

    private boolean feed(int input) {
        Signal signal = inlets.get(input).poll();
        if (signal instanceof Batch batch) {
            long startNs = System.nanoTime();
            operator.accept(input, batch);
            meter.record(batch.rows(), 0, startNs);
        } else if (signal != null) {
            ready = signal;
            failed = signal instanceof Signal.Failure;
        } else if (inlets.get(input).isExhausted()) {
            finished.set(input);
            operator.finish(input);
        } else {
            return false;
        }
        return true;
    }

    private boolean close() {
        closed = true;
        cancelTimer();
        inlets.forEach(Inlet::abandon);
        operator.close();
        outlet.complete();
        return true;
    }

    private void cancelTimer() {
        if (timer != null) {
            timer.dispose();
        }
    }
}
