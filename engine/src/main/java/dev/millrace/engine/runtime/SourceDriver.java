package dev.millrace.engine.runtime;

import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.batch.Signal;
import dev.millrace.engine.graph.Emitter;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.graph.StepContext;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** Runs a source on its own thread, and holds it up while downstream is busy. */
final class SourceDriver implements Emitter {
    private static final int FIRST_BATCH_ROWS = 256;

    /** Batches shrink when one waits longer than this, so that little is queued behind a slow sink. */
    private static final long SLOW_NS = 50_000_000;

    private static final long SHORTEST_CHECK_NS = 1_000_000;

    private final SourceStep source;
    private final Meter meter;
    private final Outlet outlet;
    private final Thread thread;
    private final BatchBuilder rows;
    private int batchRows;
    private volatile long resumedNs;

    /** Held to send, as the timer that tells of silence is another thread. */
    private final ReentrantLock sending = new ReentrantLock();

    private boolean silent;
    private volatile boolean halted;
    private volatile boolean cutShort;

    SourceDriver(SourceStep source, Meter meter, int readers, Gate gate) {
        this.source = source;
        this.meter = meter;
        outlet = new Outlet(readers, this::wake);
        thread = Thread.ofPlatform()
                .daemon()
                .name("millrace-" + meter.label().name())
                .unstarted(() -> gate.run(this::run));
        batchRows = Math.min(FIRST_BATCH_ROWS, meter.batchRows());
        rows = new BatchBuilder(meter.pool(), meter.label(), meter.output().types(), batchRows);
    }

    Flux<Signal> output() {
        return outlet;
    }

    void start() {
        thread.start();
    }

    /** Ends the source, and lets the rows that it has read go on. */
    void stop() {
        thread.interrupt();
    }

    /** Ends the source, and drops the rows that it has read. */
    void halt() {
        halted = true;
        thread.interrupt();
    }

    boolean wasCutShort() {
        return cutShort;
    }

    private void wake() {
        if (outlet.isAbandoned()) {
            halt();
        } else {
            LockSupport.unpark(thread);
        }
    }

    private void run() {
        resumedNs = System.nanoTime();
        Optional<Disposable> timer = source.idleAfter().map(this::watchForSilence);
        try (rows) {
            Signal failure = null;
            try {
                checkWanted();
                source.produce(this);
            } catch (IOException | InterruptedException | RuntimeException problem) {
                cutShort = meter.isStopping();
                failure = cutShort ? null : meter.failure(problem);
            }
            if (!rows.isEmpty() && !halted) {
                send(rows.build());
            }
            if (failure != null) {
                send(failure);
            }
        } finally {
            timer.ifPresent(Disposable::dispose);
            // It is kept, so that the timer can send nothing after the end.
            sending.lock();
        }
        if (!halted) {
            outlet.complete();
        }
    }

    /** Time spent waiting for room is not silence, so a source that is merely held back never counts as idle. */
    private Disposable watchForSilence(Duration idle) {
        long periodNs = Math.max(idle.toNanos() / 4, SHORTEST_CHECK_NS);
        return Schedulers.parallel()
                .schedulePeriodically(
                        () -> {
                            if (sending.tryLock()) {
                                try {
                                    if (!silent
                                            && System.nanoTime() - resumedNs >= idle.toNanos()
                                            && outlet.hasRoom()) {
                                        silent = true;
                                        outlet.emit(new Signal.Idle());
                                    }
                                } finally {
                                    sending.unlock();
                                }
                            }
                        },
                        periodNs,
                        periodNs,
                        TimeUnit.NANOSECONDS);
    }

    @Override
    public StepContext context() {
        return meter;
    }

    @Override
    public BatchBuilder rows() {
        return rows;
    }

    @Override
    public void flush() {
        sendGathered();
        checkWanted();
    }

    private void sendGathered() {
        if (!rows.isEmpty()) {
            boolean full = rows.isFull();
            long waitedNs = send(rows.build());
            batchRows = Math.clamp(
                    waitedNs > SLOW_NS ? batchRows / 2 : full ? batchRows * 4L : batchRows, 1, meter.batchRows());
            rows.capacity(batchRows);
        }
    }

    @Override
    public void emit(Outcome gathered) {
        send(gathered);
    }

    @Override
    public void barrier(long id) {
        sendGathered();
        send(new Signal.Barrier(id));
        checkWanted();
    }

    private void checkWanted() {
        if (halted || meter.isStopping()) {
            throw new CancellationException("no more rows are wanted");
        }
    }

    /** Gives the time spent waiting for room. */
    private long send(Outcome gathered) {
        meter.record(
                gathered.good().rows() + (long) gathered.gaps().size(),
                gathered.good().rows(),
                resumedNs);
        long startNs = System.nanoTime();
        gathered.toSignals(meter.flow().badRowsInPlace()).forEach(this::send);
        return System.nanoTime() - startNs;
    }

    private void send(Signal signal) {
        sending.lock();
        try {
            awaitRoom();
            if (halted) {
                signal.release();
            } else {
                outlet.emit(signal);
            }
            silent = false;
            resumedNs = System.nanoTime();
        } finally {
            sending.unlock();
        }
    }

    private void awaitRoom() {
        boolean interrupted = false;
        while (!halted && !outlet.hasRoom()) {
            LockSupport.park(this);
            // Left set, the interrupt of a stop would make this loop spin.
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            thread.interrupt();
        }
    }
}
