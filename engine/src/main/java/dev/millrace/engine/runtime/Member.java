package dev.millrace.engine.runtime;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.checkpoint.Entry;
import dev.millrace.engine.checkpoint.Saveable;
import dev.millrace.engine.plan.Stage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One stage's part in its run's checkpoints. In a run without them, or for a stage without state, it does nothing. */
final class Member {
    private final @Nullable Cuts cuts;
    private final Optional<Slot> slot;

    Member(@Nullable Cuts cuts, Stage stage) {
        this.cuts = cuts;
        slot = Optional.ofNullable(cuts).flatMap(all -> all.resumption().slot(stage));
    }

    /** Whether the run takes checkpoints, so that its barriers are theirs. */
    boolean isCheckpointed() {
        return cuts != null;
    }

    Optional<Entry> saved() {
        return slot.flatMap(own -> requireNonNull(cuts).resumption().saved(own));
    }

    void pass(long id, Saveable state) {
        slot.ifPresent(own -> requireNonNull(cuts).pass(own, id, state));
    }

    void end(Saveable state) {
        slot.ifPresent(own -> requireNonNull(cuts).end(own, state));
    }

    void noteNews() {
        if (cuts != null) {
            cuts.noteNews();
        }
    }

    void awaitRejectsSaved(long id) throws InterruptedException {
        if (cuts != null) {
            cuts.awaitRejectsSaved(id);
        }
    }
}
