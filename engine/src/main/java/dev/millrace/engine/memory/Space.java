package dev.millrace.engine.memory;

import java.lang.foreign.MemorySegment;

/** The memory that a {@link Pool} draws on: the host's, or a device's. */
public interface Space {
    /** Throws what {@link #exhausted} gives if there is no room. Several threads may call it at once. */
    MemorySegment allocate(long bytes);

    void free(MemorySegment memory);

    /** The failure for a request that the budget has no room for. */
    RuntimeException exhausted(String figures);

    /** Follows the last call of {@link #free}. */
    default void close() {}
}
