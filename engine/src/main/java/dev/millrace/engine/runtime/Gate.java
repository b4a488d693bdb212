package dev.millrace.engine.runtime;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Keeps a run's memory alive while any thread works on it. Tasks pass only while the gate is open, and the last to
 * leave a closed gate runs the clean-up.
 */
final class Gate {
    private static final int CLOSED = Integer.MIN_VALUE;

    private final AtomicInteger state = new AtomicInteger();
    private final Consumer<Throwable> onFailure;
    private final Runnable whenEmpty;

    Gate(Consumer<Throwable> onFailure, Runnable whenEmpty) {
        this.onFailure = onFailure;
        this.whenEmpty = whenEmpty;
    }

    /** Runs a task unless the gate is closed. Whatever it throws fails the run. */
    void run(Runnable task) {
        if (state.getAndUpdate(inside -> inside < 0 ? inside : inside + 1) < 0) {
            return;
        }
        try {
            task.run();
        } catch (RuntimeException | Error failure) {
            onFailure.accept(failure);
        } finally {
            if (state.decrementAndGet() == CLOSED) {
                whenEmpty.run();
            }
        }
    }

    void close() {
        if (state.getAndUpdate(inside -> inside | CLOSED) == 0) {
            whenEmpty.run();
        }
    }
}
