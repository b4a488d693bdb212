package dev.millrace.engine.graph;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Where rows come from. */
public non-sealed interface SourceStep extends Step {

    /**
     * Writes all rows to the emitter and returns. It runs on a thread of its own and may block, but must end when that
     * thread is interrupted.
     */
    void produce(Emitter out) throws IOException, InterruptedException;

    /** How long it may be silent before it stops holding event time back. */
    default Optional<Duration> idleAfter() {
        return Optional.empty();
    }

    /** The files read, which the run must not write over. */
    default List<Path> files() {
        return List.of();
    }
}
