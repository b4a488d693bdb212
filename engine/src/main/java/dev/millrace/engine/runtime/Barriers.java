package dev.millrace.engine.runtime;

import dev.millrace.engine.batch.Signal;
import dev.millrace.engine.checkpoint.Saveable;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.memory.Allocator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import reactor.core.scheduler.Schedulers;

/** Passes the barriers of checkpoints through a step with state, which is saved as each goes by. */
final class Barriers {
    /** One that has not come in this time overtakes a step that has much to send. */
    private static final long PATIENCE_MS = 500;

    private final Member member;
    private final Alignment alignment;
    private final Outbox ready;
    private final Consumer<State> step;
    private final Allocator pool;
    private volatile long overdue;
    private long passed;

    /** {@code step} saves the step's own state. */
    Barriers(Member member, Alignment alignment, Outbox ready, Consumer<State> step, Allocator pool) {
        this.member = member;
        this.alignment = alignment;
        this.ready = ready;
        this.step = step;
        this.pool = pool;
    }

    /** Any thread may tell that the sources have been asked for one. */
    void expect(long id, Runnable whenOverdue) {
        Runnable expire = () -> {
            overdue = id;
            whenOverdue.run();
        };
        Schedulers.parallel().schedule(expire, PATIENCE_MS, TimeUnit.MILLISECONDS);
    }

    boolean isOverdue() {
        return overdue > passed;
    }

    /** The one that all inputs have brought. */
    Optional<Signal.Barrier> next() {
        return member.isCheckpointed() ? alignment.barrier() : Optional.empty();
    }

    /** The overdue one, if it can now go ahead of what waits. Inputs that have ended bring none, so it may start here. */
    Optional<Signal.Barrier> overtaking() {
        return alignment.drawToBarrier() && ready.mayBeOvertaken(alignment.waiting())
                ? Optional.of(new Signal.Barrier(overdue))
                : Optional.empty();
    }

    /** Says whether it passed, which it does not if a failure came before it. */
    boolean pass(Signal.Barrier barrier) {
        List<Signal> reports = alignment.takeReports();
        reports.forEach(ready::add);
        if (reports.stream().anyMatch(Signal.Failure.class::isInstance)) {
            return false;
        }
        member.pass(barrier.id(), Saveable.of(out -> {
            step.accept(out);
            alignment.save(out, pool);
        }));
        passed = barrier.id();
        alignment.dropBarrier();
        alignment.updateHolds();
        ready.addAhead(barrier);
        return true;
    }
}
