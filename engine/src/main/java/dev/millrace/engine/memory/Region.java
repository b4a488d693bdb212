package dev.millrace.engine.memory;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Memory from a pool that grows by doubling and keeps its contents. */
public final class Region implements AutoCloseable {
    private final Allocator allocator;
    private @Nullable Buffer buffer;
    private MemorySegment memory = MemorySegment.NULL;

    public Region(Allocator allocator) {
        this.allocator = allocator;
    }

    /** The memory, valid until it next grows. */
    public MemorySegment memory() {
        return memory;
    }

    /** The memory, grown if it is shorter than this. New bytes are not cleared. */
    public MemorySegment reserve(long bytes) {
        if (bytes > memory.byteSize()) {
            Buffer larger = allocator.allocate(Math.max(bytes, 2 * memory.byteSize()));
            larger.memory().copyFrom(memory);
            close();
            buffer = larger;
            memory = larger.memory();
        }
        return memory;
    }

    /** Hands the buffer over, and leaves this region empty. */
    public Buffer detach() {
        reserve(1);
        Buffer detached = requireNonNull(buffer);
        buffer = null;
        memory = MemorySegment.NULL;
        return detached;
    }

    @Override
    public void close() {
        if (buffer != null) {
            detach().release();
        }
    }
}
