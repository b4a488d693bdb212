package dev.millrace.engine.graph;

import dev.millrace.engine.checkpoint.StateReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** Where rows come from. */
public non-sealed interface SourceStep extends Step {

    /**
     * Writes all rows to the emitter and returns. It runs on a thread of its own and may block, but must end when that
     * thread is interrupted.
     */
    void produce(Emitter out) throws IOException, InterruptedException;

    /**
     * Goes on from a position that it marked, or throws if its input has changed. The runtime
     * drops the rows that had been sent since the mark, so they must come again in the same order.
     */
    default Producer resumeAt(StateReader position) throws IOException {
        return this::produce;
    }

    /** See {@link SourceStep#produce}. */
    interface Producer {
        void produce(Emitter out) throws IOException, InterruptedException;
    }

    /** How long it may be silent before it stops holding event time back. */
    default Optional<Duration> idleAfter() {
        return Optional.empty();
    }

    /**
     * Whether its last column is each row's position. The source leaves that column out, and the runtime adds it. Bad rows
     * count too.
     */
    default boolean isNumbered() {
        return false;
    }

    /** The rows to a second of signal, where the input says. */
    default OptionalDouble sampleRate() {
        return OptionalDouble.empty();
    }

    /** The files read, which the run must not write over. */
    default List<Path> files() {
        return List.of();
    }
}
