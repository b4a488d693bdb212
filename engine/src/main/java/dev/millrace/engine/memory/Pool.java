package dev.millrace.engine.memory;

import dev.millrace.engine.data.Units;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * All the memory of one run in one space, in size classes. Closing it frees every buffer, released or not, so the caller
 * must first make sure that no kernel is running.
 */
public final class Pool implements Allocator, AutoCloseable {
    static final int ALIGNMENT = 64;

    /** Also stands for the heap objects of a tiny batch, so that a pile of them meets the budget. */
    private static final int SMALLEST = 256;

    /** Closing an arena stops every thread for a moment, so small buffers share one and live as long as the run. */
    static final int LARGEST_SHARED = 4096;

    private final long budgetBytes;
    private final long idleLimitBytes;
    private final Space space;
    private final Set<Buffer> buffers = new HashSet<>();
    private final TreeMap<Long, Deque<Buffer>> idle = new TreeMap<>();
    private final Set<Buffer> borrowed = Collections.newSetFromMap(new WeakHashMap<>());

    /** Shared by the threads that are taking new memory, so that closing waits for them. */
    private final ReadWriteLock growth = new ReentrantReadWriteLock();

    private long heldBytes;
    private long usedBytes;
    private long peakBytes;
    private boolean closed;

    /** Up to {@code idleLimitBytes} of released buffers are kept for reuse. */
    public Pool(long budgetBytes, long idleLimitBytes) {
        this(budgetBytes, idleLimitBytes, new HostSpace());
    }

    public Pool(long budgetBytes, long idleLimitBytes, Space space) {
        this.space = space;
        this.budgetBytes = budgetBytes;
        this.idleLimitBytes = idleLimitBytes;
    }

    /** What a request for this many bytes takes from the budget. */
    public static long footprint(long bytes) {
        long size = Math.max(bytes, SMALLEST);
        long step = Long.highestOneBit(size) / (size <= LARGEST_SHARED ? 1 : 8);
        return Math.ceilDiv(size, step) * step;
    }

    @Override
    public Buffer allocate(long bytes) {
        long size = footprint(bytes);
        Buffer reused = claim(size);
        return (reused == null ? create(size) : reused).handOut();
    }

    /** Counts the bytes as used. Gives an idle buffer of that size, or else makes room for a new one. */
    private synchronized @Nullable Buffer claim(long size) {
        requireOpen();
        Deque<Buffer> sized = idle.get(size);
        Buffer reused = sized == null ? null : sized.poll();
        if (reused == null) {
            makeRoom(size);
        }
        usedBytes += size;
        peakBytes = Math.max(peakBytes, usedBytes);
        return reused;
    }

    private synchronized void requireOpen() {
        if (closed) {
            throw new CancellationException("the run has ended");
        }
    }

    private void makeRoom(long size) {
        trimTo(Math.min(budgetBytes - size, usedBytes + idleLimitBytes));
        if (heldBytes + size > budgetBytes) {
            throw space.exhausted("the memory budget of " + Units.formatSize(budgetBytes) + " is used up: "
                    + Units.formatSize(heldBytes) + " is in use and " + Units.formatSize(size)
                    + " more is needed");
        }
        heldBytes += size;
    }

    /** Touching new pages takes milliseconds, in which other lanes must be able to use the pool. */
    private Buffer create(long size) {
        growth.readLock().lock();
        try {
            requireOpen();
            return adopt(new Buffer(take(size), this::recycle));
        } catch (RuntimeException | Error failure) {
            unclaim(size);
            throw failure;
        } finally {
            growth.readLock().unlock();
        }
    }

    private synchronized Buffer adopt(Buffer buffer) {
        buffers.add(buffer);
        return buffer;
    }

    private synchronized void unclaim(long size) {
        usedBytes -= size;
        heldBytes -= closed ? 0 : size;
    }

    /** Others use a device too, so it can be full while the budget is not. */
    private MemorySegment take(long size) {
        try {
            return space.allocate(size);
        } catch (DeviceMemory.ExhaustedException _) {
            trimTo(0);
            return space.allocate(size);
        }
    }

    /** Notes that the run has pinned a buffer which is not its own, and says whether that is news. */
    synchronized boolean borrow(Buffer buffer) {
        return borrowed.add(buffer);
    }

    private void free(Buffer buffer) {
        buffer.unpin();
        space.free(buffer.memory());
    }

    private synchronized void trimTo(long bytes) {
        for (Deque<Buffer> sized :
                idle.tailMap((long) LARGEST_SHARED, false).descendingMap().values()) {
            while (heldBytes > bytes && !sized.isEmpty()) {
                Buffer buffer = sized.removeLast();
                heldBytes -= buffer.memory().byteSize();
                buffers.remove(buffer);
                free(buffer);
            }
        }
    }

    private synchronized void recycle(Buffer buffer) {
        if (!closed) {
            usedBytes -= buffer.memory().byteSize();
            idle.computeIfAbsent(buffer.memory().byteSize(), _ -> new ArrayDeque<>())
                    .push(buffer);
        }
    }

    /** Bytes in buffers that nobody has released; after closing, those that were still out then. */
    public synchronized long usedBytes() {
        return usedBytes;
    }

    /** Whether a third of the budget is free, for work that can be done without. */
    public synchronized boolean hasSlack() {
        return usedBytes < budgetBytes / 3 * 2;
    }

    /** Bytes taken from the operating system and not yet given back. */
    public synchronized long heldBytes() {
        return heldBytes;
    }

    public synchronized long peakBytes() {
        return peakBytes;
    }

    @Override
    public void close() {
        growth.writeLock().lock();
        try {
            freeAll();
        } finally {
            growth.writeLock().unlock();
        }
    }

    private synchronized void freeAll() {
        if (!closed) {
            closed = true;
            buffers.forEach(this::free);
            borrowed.forEach(Buffer::giveBack);
            space.close();
            buffers.clear();
            idle.clear();
            heldBytes = 0;
        }
    }
}
