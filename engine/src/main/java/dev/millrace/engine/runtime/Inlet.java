package dev.millrace.engine.runtime;

import dev.millrace.engine.batch.Signal;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;

/** A stage's input: a queue that upstream fills from any thread, and that one owner empties. */
final class Inlet extends BaseSubscriber<Signal> {
    private final int prefetch;
    private final Runnable wake;
    private final Consumer<Throwable> onFailure;
    private final Queue<Signal> queue = new ConcurrentLinkedQueue<>();
    private final AtomicInteger queued = new AtomicInteger();
    private volatile boolean completed;

    /** Signals asked for and not yet taken. Only the owner touches it. */
    private int promised;

    Inlet(int prefetch, Runnable wake, Consumer<Throwable> onFailure) {
        this.prefetch = prefetch;
        this.wake = wake;
        this.onFailure = onFailure;
        promised = prefetch;
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        request(prefetch);
    }

    @Override
    protected void hookOnNext(Signal signal) {
        queue.add(signal);
        queued.incrementAndGet();
        if (isDisposed()) {
            clear();
        }
        wake.run();
    }

    @Override
    protected void hookOnComplete() {
        completed = true;
        wake.run();
    }

    @Override
    protected void hookOnError(Throwable failure) {
        onFailure.accept(failure);
    }

    @Nullable
    Signal peek() {
        return queue.peek();
    }

    /** Takes the next signal. Demand is topped up in halves, so that upstream wakes less often. */
    @Nullable
    Signal poll() {
        Signal signal = queue.poll();
        if (signal != null) {
            queued.decrementAndGet();
            if (--promised <= prefetch / 2) {
                int more = prefetch - promised;
                promised = prefetch;
                request(more);
            }
        }
        return signal;
    }

    /** Asks for one more signal if all that were asked for have come, so that upstream can go on. */
    void overdraw() {
        if (queued.get() >= promised) {
            promised++;
            request(1);
        }
    }

    boolean isExhausted() {
        return completed && queue.isEmpty();
    }

    /** Cancels upstream, and releases what is queued. */
    void abandon() {
        dispose();
        clear();
    }

    private void clear() {
        for (Signal signal = queue.poll(); signal != null; signal = queue.poll()) {
            signal.release();
        }
    }
}
