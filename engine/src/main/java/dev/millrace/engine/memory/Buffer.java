package dev.millrace.engine.memory;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A counted reference to off-heap memory. The last release returns it to its pool. */
public final class Buffer {
    /** Smaller buffers share their pages. */
    public static final int SMALLEST_PINNED = Pool.LARGEST_SHARED + 1;

    private final MemorySegment memory;
    private final @Nullable Consumer<Buffer> recycle;
    private final AtomicInteger references = new AtomicInteger();
    private volatile @Nullable Runnable unpin;

    Buffer(MemorySegment memory, @Nullable Consumer<Buffer> recycle) {
        this.memory = memory;
        this.recycle = recycle;
    }

    /** A buffer over memory that the garbage collector frees. */
    static Buffer collected(MemorySegment memory) {
        return new Buffer(memory, null).retain();
    }

    /** All of the memory, which may be more than was asked for and holds whatever was last written to it. */
    public MemorySegment memory() {
        return memory;
    }

    /**
     * Locks the memory in place for a device's copies until the pool frees it, and says whether that can be done. The
     * pinner is called once, and gives the way to undo its work.
     */
    public synchronized boolean pin(Function<MemorySegment, Runnable> pinner) {
        if (unpin == null && recycle != null && memory.byteSize() >= SMALLEST_PINNED) {
            unpin = pinner.apply(memory);
        }
        return unpin != null;
    }

    void unpin() {
        Optional.ofNullable(unpin).ifPresent(Runnable::run);
    }

    public Buffer retain() {
        references.incrementAndGet();
        return this;
    }

    public void release() {
        int left = references.decrementAndGet();
        if (left == 0 && recycle != null) {
            recycle.accept(this);
        } else if (left < 0) {
            throw new IllegalStateException("a buffer was released twice");
        }
    }
}
