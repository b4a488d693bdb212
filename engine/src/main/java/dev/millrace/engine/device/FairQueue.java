package dev.millrace.engine.device;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that wait for a lane. Each owner's run in order, and the next turn goes to the owner that has had the least
 * of the lane's time. An owner that was idle starts level with the others, so it cannot save time up.
 */
final class FairQueue {
    private static final long MEMORY_NS = 10_000_000_000L;

    private static final class Share {
        final Deque<Runnable> tasks = new ArrayDeque<>();
        long usedNs;
    }

    private final Map<Object, Share> shares = new WeakHashMap<>();
    private final List<Share> waiting = new ArrayList<>();
    private final LongSupplier clock;
    private long levelNs;
    private @Nullable Share lastAdded;
    private volatile long sharedUntilNs;

    FairQueue(LongSupplier clock) {
        this.clock = clock;
        sharedUntilNs = clock.getAsLong();
    }

    synchronized void add(Object owner, Runnable task) {
        Share share = shares.computeIfAbsent(owner, _ -> new Share());
        if (share.tasks.isEmpty()) {
            share.usedNs = Math.max(share.usedNs, levelNs);
            waiting.add(share);
        }
        share.tasks.add(task);
        if (lastAdded != null && lastAdded != share) {
            sharedUntilNs = clock.getAsLong() + MEMORY_NS;
        }
        lastAdded = share;
    }

    /** Whether several owners have had tasks of late. */
    boolean isShared() {
        return clock.getAsLong() - sharedUntilNs < 0;
    }

    /** The lane's thread calls it once for each task that was added. */
    void runNext() {
        Share next;
        Runnable task;
        synchronized (this) {
            next = waiting.getFirst();
            for (Share share : waiting) {
                next = share.usedNs < next.usedNs ? share : next;
            }
            levelNs = next.usedNs;
            task = next.tasks.remove();
            if (next.tasks.isEmpty()) {
                waiting.remove(next);
            }
        }
        long startNs = clock.getAsLong();
        try {
            task.run();
        } finally {
            charge(next, clock.getAsLong() - startNs);
        }
    }

    private synchronized void charge(Share share, long ns) {
        share.usedNs += ns;
    }
}
