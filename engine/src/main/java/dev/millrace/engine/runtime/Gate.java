package dev.millrace.engine.runtime;

import dev.millrace.engine.device.Lane;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a run's memory alive while any thread works on it. Tasks pass only while the gate is open, and the last to
 * leave a closed gate runs the clean-up.
 */
final class Gate {
    private static final int CLOSED = Integer.MIN_VALUE;

    private final AtomicInteger state = new AtomicInteger();

    /** The tasks that are inside or wait on a lane, and one more until {@link #closeWhenIdle}. */
    private final AtomicInteger unfinished = new AtomicInteger(1);

    private final Consumer<Throwable> onFailure;
    private final Runnable whenEmpty;

    Gate(Consumer<Throwable> onFailure, Runnable whenEmpty) {
        this.onFailure = onFailure;
        this.whenEmpty = whenEmpty;
    }

    /** Runs a task unless the gate is closed. Whatever it throws fails the run. */
    void run(Runnable task) {
        unfinished.incrementAndGet();
        pass(task);
    }

    /** As {@link #run}, in the run's share of a lane. */
    void submit(Lane lane, Runnable task) {
        unfinished.incrementAndGet();
        lane.submit(this, () -> pass(task));
    }

    private void pass(Runnable task) {
        if (state.getAndUpdate(inside -> inside < 0 ? inside : inside + 1) < 0) {
            return;
        }
        try {
            task.run();
        } catch (RuntimeException | Error failure) {
            onFailure.accept(failure);
        } finally {
            leave(null);
        }
    }

    /** Lets a task that is inside stay until its work on a device has ended too. */
    @SuppressWarnings("FutureReturnValueIgnored") // Its failure is handed on.
    void stayUntil(CompletableFuture<?> work) {
        unfinished.incrementAndGet();
        state.incrementAndGet();
        work.whenComplete((_, failure) -> leave(failure instanceof CompletionException ? failure.getCause() : failure));
    }

    private void leave(@Nullable Throwable failure) {
        if (failure != null) {
            onFailure.accept(failure);
        }
        finishOne();
        if (state.decrementAndGet() == CLOSED) {
            whenEmpty.run();
        }
    }

    /** Closes once the tasks so far, and all that they start, have run. It may be called once. */
    void closeWhenIdle() {
        finishOne();
    }

    private void finishOne() {
        if (unfinished.decrementAndGet() == 0) {
            close();
        }
    }

    void close() {
        if (state.getAndUpdate(inside -> inside | CLOSED) == 0) {
            whenEmpty.run();
        }
    }
}
