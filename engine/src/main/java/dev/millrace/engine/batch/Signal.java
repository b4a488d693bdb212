package dev.millrace.engine.batch;

import dev.millrace.engine.error.RunException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** What an edge carries, in row order. Only a sink acts on bad rows and failures, so a {@code limit} can outrun them. */
public sealed interface Signal
        permits Batch, Signal.BadRows, Signal.Watermark, Signal.Idle, Signal.Barrier, Signal.Failure {
    /** Gives up whatever memory this signal holds. */
    default void release() {}

    /** The same signal for one more consumer, which must release it. */
    default Signal share() {
        return this;
    }

    /** Rows that could not be processed. Every branch carries them, and the first sink to get them reports them. */
    record BadRows(List<BadRow> rows, AtomicBoolean reported) implements Signal {
        public BadRows(List<BadRow> rows) {
            this(rows, new AtomicBoolean());
        }
    }

    /** No row after this has an earlier event time. */
    record Watermark(long time) implements Signal {}

    /** The source has been silent for so long that it no longer holds time back. Its next row ends that. */
    record Idle() implements Signal {}

    /** A point in a stream. A sink meets it once it has dealt with everything that the source sent before. */
    record Barrier(long id) implements Signal {}

    /** The reason why the stream ends here. */
    record Failure(RunException cause) implements Signal {}
}
