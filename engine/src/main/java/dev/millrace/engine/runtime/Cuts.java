package dev.millrace.engine.runtime;

import dev.millrace.engine.checkpoint.Commit;
import dev.millrace.engine.checkpoint.PartFile;
import dev.millrace.engine.checkpoint.Saveable;
import dev.millrace.engine.plan.Plan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes one process's share of a run's checkpoints, one at a time. Each source sends a barrier, and each step saves its
 * state as the barrier passes. A step that ends without meeting it is saved as ended: all of its rows lie before the
 * barrier, wherever they go. The lock guards the bookkeeping, and is not held while state is copied.
 */
public final class Cuts {
    /**
     * A durable share of a checkpoint.
     *
     * @param publish must follow once the checkpoint counts, and before the next is taken
     * @param isFinished whether every sink had ended
     */
    public record Share(Commit.Action publish, boolean isIrreversible, boolean isFinished) {}

    private static final class Cut {
        final PartFile part;
        final Set<Slot> awaited;
        final Set<Slot> passed = new HashSet<>();
        final List<Commit> commits = new ArrayList<>();

        Cut(PartFile part, Set<Slot> awaited) {
            this.part = part;
            this.awaited = awaited;
        }
    }

    private final Execution run;
    private final Recovery recovery;
    private final Resumption resumption;
    private final Map<Slot, Saveable> ended = new HashMap<>();
    private @Nullable Cut cut;
    private long lastCut;
    private volatile boolean hasNews = true;

    Cuts(Execution run, Recovery recovery) {
        this.run = run;
        this.recovery = recovery;
        resumption = new Resumption(run.plan(), recovery);
    }

    /** The key of the first entry that a step of this name saves. */
    public static String keyOf(String step) {
        return "step '" + step + "'";
    }

    /** The keys of the entries that a plan's stages save. */
    public static List<String> keysOf(Plan plan) {
        return Resumption.slotsOf(plan).values().stream().map(Slot::key).toList();
    }

    Resumption resumption() {
        return resumption;
    }

    /** Whether anything has happened since the last checkpoint began. */
    boolean hasNews() {
        return hasNews;
    }

    /** The steps that start afresh, and the state that was dropped, as it did not fit. */
    public List<String> discarded() {
        return resumption.discarded();
    }

    /**
     * Waits until this process's share of a checkpoint is durable. After {@link Execution#stop} it covers every row
     * that the sources have read.
     */
    public Share take(long id) throws IOException, InterruptedException {
        hasNews = false;
        try (PartFile part = open(id).part) {
            run.wiring().sendBarriers(id);
            Cut taken = open(id);
            Map<Slot, Saveable> idle = awaitSteps(taken);
            boolean finished = run.outputs().settle(idle.keySet());
            idle.forEach((slot, state) -> taken.commits.add(slot.save(part, true, state)));
            resumption
                    .rejects()
                    .ifPresent(slot -> taken.commits.add(slot.save(part, finished, run.outputs()::saveRejects)));
            close(id);
            Commit all = Commit.all(taken.commits);
            all.sync().run();
            part.finish();
            return new Share(all.publish(), all.isIrreversible(), finished);
        }
    }

    /** A barrier from another process may come before this one has been asked for its share. */
    private synchronized Cut open(long id) throws IOException {
        if (cut == null) {
            Set<Slot> awaited = new HashSet<>(resumption.slots());
            awaited.removeAll(ended.keySet());
            cut = new Cut(recovery.store().begin(id, recovery.part()), awaited);
        }
        return cut;
    }

    /** Gives the steps that ended without meeting the barrier. */
    private synchronized Map<Slot, Saveable> awaitSteps(Cut taken) throws InterruptedException {
        while (!taken.awaited.isEmpty()) {
            wait();
        }
        Map<Slot, Saveable> idle = new HashMap<>(ended);
        idle.keySet().removeAll(taken.passed);
        return idle;
    }

    private synchronized void close(long id) {
        cut = null;
        lastCut = id;
        notifyAll();
    }

    /** Saves a step's state, on its own thread, as a barrier passes it. */
    void pass(Slot slot, long id, Saveable state) {
        try {
            Cut current = open(id);
            Commit commit = slot.save(current.part, false, state);
            synchronized (this) {
                current.commits.add(commit);
                current.passed.add(slot);
                current.awaited.remove(slot);
                notifyAll();
            }
        } catch (IOException problem) {
            throw slot.blame().apply(problem);
        }
    }

    /** A step has ended, and leaves state that later checkpoints save from their own thread. */
    synchronized void end(Slot slot, Saveable state) {
        ended.put(slot, state);
        hasNews = true;
        if (cut != null && cut.awaited.remove(slot)) {
            notifyAll();
        }
    }

    void noteNews() {
        hasNews = true;
    }

    /** All sinks share the rejects, so bad rows from after a barrier wait until those from before it are saved. */
    synchronized void awaitRejectsSaved(long id) throws InterruptedException {
        while (lastCut < id) {
            wait();
        }
    }
}
