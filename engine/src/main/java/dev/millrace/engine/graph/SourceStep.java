package dev.millrace.engine.graph;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Where rows come from. */
public non-sealed interface SourceStep extends Step {

    /**
     * Writes all rows to the emitter and returns. It runs on a thread of its own and may block, but must end when that
     * thread is interrupted.
     */
    void produce(Emitter out) throws IOException, InterruptedException;

    /** The files read, which the run must not write over. */
    default List<Path> files() {
        return List.of();
    }
}
