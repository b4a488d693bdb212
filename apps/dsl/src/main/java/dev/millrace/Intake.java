package dev.millrace;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.error.RunException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;

/**
 * The Subscriber behind a source. Three threads meet here, under one lock. The publisher's adds items and never waits.
 * The source's sends batches, when they are full or have waited for the latency target. A third one subscribes and
 * requests, as a publisher may do its work, and block, inside those calls. With a latency target of zero, the
 * publisher's thread sends an item on by itself while the pipeline keeps up.
 */
final class Intake<T> implements CoreSubscriber<T> {
    private static final int FIRST_WINDOW = 256;

    /** An item that comes this soon after the last was dealt with had been waiting. */
    private static final long RUSHED_NS = 1000;

    /** After this many of those, only batches can catch up. Fewer are left by a pause, such as the garbage collector's. */
    private static final int MOST_RUSHED = 4096;

    /** How many of them an item that comes in its own time makes up for. A flood has such items too. */
    private static final int RELIEF = 64;

    private record Parcel(Runnable send, int items) {}

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition forSource = lock.newCondition();
    private final Condition forRequester = lock.newCondition();
    private final Deque<Parcel> parcels = new ArrayDeque<>();
    private Runnable subscribe = () -> {};
    private @Nullable Subscription subscription;
    private @Nullable Gatherer<T> gatherer;
    private @Nullable Throwable failure;
    private int gathered;
    private long allowed;
    private long credit;
    private boolean isUrgent;
    private boolean isSourceWaiting;
    private long idleSinceNs;
    private int rushed;
    private boolean ended;
    private boolean closed;

    void subscribeLater(Publisher<? extends T> items) {
        subscribe = () -> items.subscribe(this);
    }

    @Override
    public void onSubscribe(Subscription offered) {
        requireNonNull(offered);
        boolean wanted = locked(() -> {
            boolean first = subscription == null && !closed;
            subscription = first ? offered : subscription;
            forRequester.signal();
            return first;
        });
        if (!wanted) {
            offered.cancel();
        }
    }

    @Override
    public void onNext(T item) {
        requireNonNull(item);
        lock.lock();
        try {
            if (closed || ended) {
                return;
            }
            if (gatherer == null || --allowed < 0) {
                throw new IllegalStateException("the Publisher sent more than was requested");
            }
            boolean isQuiet = isUrgent && isQuiet();
            boolean full = gatherer.add(item);
            boolean sent = isQuiet && parcels.isEmpty() && isSourceWaiting && gatherer.offer();
            idleSinceNs = isUrgent ? System.nanoTime() : 0;
            if (sent) {
                credit += gathered + 1;
                gathered = 0;
                if (credit >= allowed) {
                    forRequester.signal();
                }
                return;
            }
            if (++gathered == 1 || full) {
                forSource.signal();
            }
            if (full) {
                seal();
            }
        } catch (RuntimeException problem) {
            end(problem);
        } finally {
            lock.unlock();
        }
    }

    private boolean isQuiet() {
        rushed = System.nanoTime() - idleSinceNs < RUSHED_NS
                ? Math.min(rushed + 1, MOST_RUSHED)
                : Math.max(0, rushed - RELIEF);
        return rushed < MOST_RUSHED;
    }

    @Override
    public void onError(Throwable problem) {
        end(new RunException("the Publisher failed: " + problem, requireNonNull(problem)));
    }

    @Override
    public void onComplete() {
        end(null);
    }

    private void end(@Nullable Throwable problem) {
        locked(() -> {
            failure = ended ? failure : problem;
            ended = true;
            forSource.signal();
            return true;
        });
    }

    /** Sends every item on, with at most {@code ahead} of them requested and not yet sent. */
    void drain(Gatherer<T> into, long ahead, Duration latency) throws InterruptedException {
        long window = Math.min(ahead, FIRST_WINDOW);
        isUrgent = latency.isZero();
        if (!locked(() -> gatherer == null && (gatherer = into) != null)) {
            throw new RunException("a Feed serves only one run");
        }
        grant(window);
        Thread requester =
                Thread.ofPlatform().daemon().name("millrace-requests").start(this::request);
        try {
            long sentNs = System.nanoTime() - latency.toNanos();
            for (Parcel parcel = next(sentNs + latency.toNanos());
                    parcel != null;
                    parcel = next(sentNs + latency.toNanos())) {
                sentNs = System.nanoTime();
                parcel.send().run();
                long growth = Math.min(parcel.items(), ahead - window);
                window += growth;
                grant(parcel.items() + growth);
            }
        } catch (InterruptedException stop) {
            // A stop drains: what the publisher has handed over is not dropped.
            close(requester);
            parcels.forEach(parcel -> parcel.send().run());
            throw stop;
        } finally {
            close(requester);
        }
        if (failure != null) {
            throw JavaValues.unchecked(failure);
        }
    }

    private @Nullable Parcel next(long dueNs) throws InterruptedException {
        lock.lockInterruptibly();
        try {
            isSourceWaiting = true;
            while (parcels.isEmpty() && (gathered > 0 || !ended)) {
                long waitNs = dueNs - System.nanoTime();
                if (gathered == 0) {
                    forSource.await();
                } else if (ended || allowed + credit == 0 || waitNs <= 0 || forSource.awaitNanos(waitNs) <= 0) {
                    seal();
                }
            }
            return parcels.poll();
        } finally {
            isSourceWaiting = false;
            lock.unlock();
        }
    }

    private void seal() {
        if (gathered > 0) {
            parcels.add(new Parcel(requireNonNull(gatherer).take(), gathered));
            gathered = 0;
        }
    }

    private void grant(long items) {
        locked(() -> {
            credit += items;
            forRequester.signal();
            return true;
        });
    }

    private void request() {
        try {
            subscribe.run();
            for (long items = awaitCredit(); items > 0; items = awaitCredit()) {
                requireNonNull(subscription).request(items);
            }
        } catch (RuntimeException | Error problem) {
            onError(problem);
        }
    }

    /** Gives zero once there is no more to ask for. */
    private long awaitCredit() {
        lock.lock();
        try {
            while (!closed && (credit == 0 || subscription == null)) {
                forRequester.awaitUninterruptibly();
            }
            long items = closed || ended ? 0 : credit;
            allowed += items;
            credit = 0;
            return items;
        } finally {
            lock.unlock();
        }
    }

    private void close(Thread requester) {
        boolean cancels = locked(() -> {
            boolean live = !closed
                    && subscription != null
                    && (!ended
                            || (failure != null
                                    && !(failure instanceof RunException known && known.getCause() != null)));
            closed = true;
            forRequester.signal();
            seal();
            return live;
        });
        if (cancels) {
            requireNonNull(subscription).cancel();
            requester.interrupt();
        }
    }

    private boolean locked(BooleanSupplier action) {
        lock.lock();
        try {
            return action.getAsBoolean();
        } finally {
            lock.unlock();
        }
    }
}
