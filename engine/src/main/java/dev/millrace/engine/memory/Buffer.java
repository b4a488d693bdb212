package dev.millrace.engine.memory;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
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
    private int borrowers;

    /** Starts its thread only once a device is used. */
    private static final class Collected {
        static final Cleaner CLEANER = Cleaner.create();
    }

    Buffer(MemorySegment memory, @Nullable Consumer<Buffer> recycle) {
        this.memory = memory;
        this.recycle = recycle;
    }

    /** A buffer over memory that the garbage collector frees. */
    static Buffer collected(MemorySegment memory) {
        return new Buffer(memory, null).handOut();
    }

    /** All of the memory, which may be more than was asked for and holds whatever was last written to it. */
    public MemorySegment memory() {
        return memory;
    }

    /**
     * Locks the memory in place for a device's copies, and says whether that can be done. The pinner is called once, and
     * gives the way to undo its work. That comes when the memory is freed or, if the garbage collector owns it, as soon as
     * every run that asked has ended.
     */
    public synchronized boolean pin(Pool run, Function<MemorySegment, Runnable> pinner) {
        if (!memory.isNative() || memory.byteSize() < SMALLEST_PINNED) {
            return false;
        }
        if (recycle == null && run.borrow(this)) {
            borrowers++;
        }
        if (unpin == null) {
            Runnable undo = pinner.apply(memory);
            unpin = recycle == null ? Collected.CLEANER.register(this, beforeFreeing(memory, undo))::clean : undo;
        }
        return true;
    }

    private static Runnable beforeFreeing(MemorySegment memory, Runnable undo) {
        return () -> {
            try {
                undo.run();
            } finally {
                Reference.reachabilityFence(memory);
            }
        };
    }

    /** A run that had borrowed it has ended. */
    synchronized void giveBack() {
        if (--borrowers == 0) {
            unpin();
            unpin = null;
        }
    }

    void unpin() {
        Optional.ofNullable(unpin).ifPresent(Runnable::run);
    }

    /** Gives the first reference to a buffer that nobody holds. */
    Buffer handOut() {
        references.set(1);
        return this;
    }

    public Buffer retain() {
        if (references.getAndIncrement() <= 0) {
            throw new IllegalStateException("a buffer was used after its release");
        }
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
