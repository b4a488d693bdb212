package dev.millrace.cluster;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.plan.Settings;
import dev.millrace.engine.runtime.Summary;
import dev.millrace.scheduler.Part;
import dev.millrace.scheduler.PlanAccount;
import dev.millrace.transport.links.LinkException;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a run's manager and one of its workers tell each other directly, as it is too large or frequent for the store. */
final class Talk {
    private Talk() {}

    /**
     * The manager's first message.
     *
     * @param addresses those of all the run's processes by name, in the same order for each
     * @param describes whether the part is only to be planned and explained
     */
    record Order(
            Part part,
            Settings settings,
            SequencedMap<String, String> addresses,
            @Nullable Resume resume,
            boolean describes) {}

    /** Where a part's state lies, and the name under which it saves its own. */
    record Resume(String directory, long checkpoint, String part, boolean discardsMisfits) {}

    /** The manager's later messages: the checkpoint to take, and whether the sources are about to be stopped. */
    record Direction(long checkpoint, boolean stopping) {}

    /** The worker's first answer, unless it is in trouble. */
    record Ready(
            List<String> stateKeys,
            List<String> discarded,
            @Nullable PlanAccount account) implements Answer {}

    /**
     * @param held the sources that should keep their rows back
     * @param saved the last checkpoint whose share is durable
     */
    record Status(Summary figures, Set<String> held, long saved, boolean stopping, boolean ended) implements Answer {}

    record Notice(String text) implements Answer {}

    record Trouble(Kind kind, String text) implements Answer {
        enum Kind {
            /** Nothing has run. */
            REFUSED,
            FAILED,
            /** A link or a lease was lost, which another placement can make up for. */
            CUT_OFF
        }

        static Trouble of(Throwable failure) {
            String text = Messages.reason(failure);
            if (isCutOff(failure)) {
                return new Trouble(Kind.CUT_OFF, text);
            }
            return new Trouble(failure instanceof PipelineException ? Kind.REFUSED : Kind.FAILED, text);
        }

        RuntimeException from(String worker) {
            String message = "on " + worker + ": " + text;
            return switch (kind) {
                case REFUSED -> new PipelineException(message);
                case FAILED -> RunException.relayed(message, true);
                case CUT_OFF -> new LinkException(message);
            };
        }
    }

    sealed interface Answer permits Ready, Status, Notice, Trouble {}

    static boolean isCutOff(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof LinkException || (cause != null && isCutOff(cause));
    }
}
