package dev.millrace.engine.graph;

import java.io.IOException;

/**
 * One run's output, in two phases: every output of the run is prepared before any is committed. Its methods may block,
 * but must end when their thread is interrupted.
 */
public interface Output<T> {
    /** Borrows the item for the length of the call. */
    void write(T item) throws IOException, InterruptedException;

    /** Everything that came before a {@link Signal.Barrier} has been written. */
    default void reached(long barrier) {}

    /** Follows the last item, and does everything that can fail for want of space. */
    default void prepare() throws IOException {}

    /** Makes the output final. */
    default void commit() throws IOException {}

    /** Comes last however the run ends, and takes back what was not committed, as far as it can. */
    default void close() throws IOException {}
}
