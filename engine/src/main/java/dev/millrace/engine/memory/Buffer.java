package dev.millrace.engine.memory;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A counted reference to off-heap memory. The last release returns it to its pool. */
public final class Buffer {
    private final MemorySegment memory;
    private final Consumer<Buffer> recycle;
    private final AtomicInteger references = new AtomicInteger();

    Buffer(MemorySegment memory, Consumer<Buffer> recycle) {
        this.memory = memory;
        this.recycle = recycle;
    }

    /** A buffer over memory that the garbage collector frees. */
    static Buffer collected(MemorySegment memory) {
        return new Buffer(memory, _ -> {}).retain();
    }

    /** All of the memory, which may be more than was asked for and holds whatever was last written to it. */
    public MemorySegment memory() {
        return memory;
    }

    public Buffer retain() {
        references.incrementAndGet();
        return this;
    }

    public void release() {
        int left = references.decrementAndGet();
        if (left == 0) {
            recycle.accept(this);
        } else if (left < 0) {
            throw new IllegalStateException("a buffer was released twice");
        }
    }
}
