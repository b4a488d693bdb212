package dev.millrace.engine.runtime;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Signal;
import dev.millrace.engine.graph.Output;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import reactor.core.publisher.Flux;

/** Feeds an output on its own thread, so that slow I/O never holds a lane. Bad rows and failures take effect here. */
final class SinkDriver {
    private final Output<Batch> output;
    private final Meter meter;
    private final Execution run;
    private final Inlet inlet;
    private final Thread thread;
    private final Member member;

    /** Held to take a signal. It is not reentrant, as taking one can make the next arrive. */
    private final Semaphore turn = new Semaphore(0);

    private long lastBarrier;
    private volatile boolean halted;

    SinkDriver(Output<Batch> output, Meter meter, Member member, Execution run, Gate gate) {
        this.member = member;
        this.output = output;
        this.meter = meter;
        this.run = run;
        thread = Thread.ofPlatform()
                .daemon()
                .name("millrace-" + meter.label().name())
                .unstarted(() -> gate.run(this::run));
        inlet = new Inlet(meter.flow().prefetch(), this::wake, run::fail);
    }

    void start(Flux<Signal> input) {
        // Time means nothing to an output, and would only wake its thread.
        input.filter(signal -> !(signal instanceof Signal.Watermark || signal instanceof Signal.Idle))
                .subscribe(inlet);
        thread.start();
    }

    void halt() {
        halted = true;
        thread.interrupt();
    }

    private void wake() {
        if (!meter.latency().isZero() || !takeInPlace()) {
            LockSupport.unpark(thread);
        }
    }

    /** Writes a batch on the thread that brought it, and says whether that leaves nothing to do. */
    private boolean takeInPlace() {
        if (!turn.tryAcquire()) {
            return false;
        }
        try {
            if (!halted && inlet.peek() instanceof Batch && output.isReady()) {
                take(requireNonNull(inlet.poll()));
            }
            return inlet.peek() == null && !inlet.isExhausted();
        } catch (IOException | InterruptedException | RuntimeException problem) {
            run.fail(meter.label().failure(problem));
            return true;
        } finally {
            turn.release();
        }
    }

    private void run() {
        try {
            output.start(meter);
            while (!halted && !inlet.isExhausted()) {
                Signal signal = inlet.poll();
                if (signal == null) {
                    turn.release();
                    LockSupport.park(this);
                    turn.acquire();
                } else {
                    take(signal);
                }
            }
            if (!halted) {
                if (!member.isCheckpointed()) {
                    output.prepare();
                }
                member.end(output);
                run.sinkEnded();
            }
        } catch (IOException | InterruptedException | RuntimeException problem) {
            run.fail(meter.label().failure(problem));
        } finally {
            inlet.abandon();
        }
    }

    private void take(Signal signal) throws IOException, InterruptedException {
        switch (signal) {
            case Batch batch -> {
                long startNs = System.nanoTime();
                try {
                    output.write(batch);
                } finally {
                    batch.release();
                }
                meter.record(batch.rows(), batch.rows(), startNs);
                run.probes().written(batch);
            }
            case Signal.BadRows bad -> {
                if (!bad.reported().getAndSet(true)) {
                    member.awaitRejectsSaved(lastBarrier);
                    run.outputs().reject(bad.rows());
                    run.probes().rejected(bad.rows());
                }
            }
            case Signal.Watermark _, Signal.Idle _ -> {}
            case Signal.Barrier barrier -> {
                output.reached(barrier.id());
                member.pass(barrier.id(), output);
                lastBarrier = barrier.id();
            }
            case Signal.Failure failure -> throw failure.cause();
        }
    }
}
