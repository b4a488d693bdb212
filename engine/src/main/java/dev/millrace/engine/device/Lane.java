package dev.millrace.engine.device;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.scheduler.Scheduler;

/** A Reactor scheduler bound to one resource, which runs its tasks one after another. */
public final class Lane {
    private final String name;
    private final Scheduler scheduler;
    private final AtomicInteger backlog = new AtomicInteger();

    public Lane(String name, Scheduler scheduler) {
        this.name = name;
        this.scheduler = scheduler;
    }

    /** The lane with the fewest tasks waiting. */
    public static Lane leastBusy(List<Lane> lanes) {
        Lane best = lanes.getFirst();
        for (Lane lane : lanes) {
            best = lane.backlog.get() < best.backlog.get() ? lane : best;
        }
        return best;
    }

    public void submit(Runnable task) {
        backlog.incrementAndGet();
        scheduler.schedule(() -> {
            try {
                task.run();
            } finally {
                backlog.decrementAndGet();
            }
        });
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    @Override
    public String toString() {
        return name;
    }
}
