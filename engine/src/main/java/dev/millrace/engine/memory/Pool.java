package dev.millrace.engine.memory;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.Units;
import dev.millrace.engine.error.RunException;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;

/**
 * All the off-heap memory of one run, in size classes. Closing it frees every buffer, released or not, so the caller
 * must first make sure that no kernel is running.
 */
public final class Pool implements Allocator, AutoCloseable {
    static final int ALIGNMENT = 64;

    /** Also stands for the heap objects of a tiny batch, so that a pile of them meets the budget. */
    private static final int SMALLEST = 256;

    /** Closing an arena stops every thread for a moment, so small buffers share one and live as long as the run. */
    private static final int LARGEST_SHARED = 4096;

    private final long budgetBytes;
    private final long idleLimitBytes;
    private final Arena shared = Arena.ofShared();
    private final IdentityHashMap<Buffer, Arena> arenas = new IdentityHashMap<>();
    private final TreeMap<Long, Deque<Buffer>> idle = new TreeMap<>();
    private long heldBytes;
    private long usedBytes;
    private long peakBytes;
    private boolean closed;

    /** Up to {@code idleLimitBytes} of released buffers are kept for reuse. */
    public Pool(long budgetBytes, long idleLimitBytes) {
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
    public synchronized Buffer allocate(long bytes) {
        if (closed) {
            throw new CancellationException("the run has ended");
        }
        long size = footprint(bytes);
        Deque<Buffer> sized = idle.get(size);
        Buffer buffer = sized == null || sized.isEmpty() ? create(size) : sized.pop();
        usedBytes += size;
        peakBytes = Math.max(peakBytes, usedBytes);
        return buffer.retain();
    }

    @SuppressWarnings("MustBeClosedChecker") // Each arena is kept, and closed by trimTo or close.
    private Buffer create(long size) {
        trimTo(Math.min(budgetBytes - size, usedBytes + idleLimitBytes));
        if (heldBytes + size > budgetBytes) {
            throw new RunException("the memory budget of " + Units.formatSize(budgetBytes) + " is used up: "
                    + Units.formatSize(heldBytes) + " is in use and " + Units.formatSize(size)
                    + " more is needed; raise it with --memory");
        }
        Arena arena = size <= LARGEST_SHARED ? shared : Arena.ofShared();
        Buffer buffer = new Buffer(arena.allocate(size, ALIGNMENT), this::recycle);
        if (size > LARGEST_SHARED) {
            arenas.put(buffer, arena);
        }
        heldBytes += size;
        return buffer;
    }

    private void trimTo(long bytes) {
        for (Deque<Buffer> sized :
                idle.tailMap((long) LARGEST_SHARED, false).descendingMap().values()) {
            while (heldBytes > bytes && !sized.isEmpty()) {
                Buffer buffer = sized.removeLast();
                heldBytes -= buffer.memory().byteSize();
                requireNonNull(arenas.remove(buffer)).close();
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

    /** Bytes taken from the operating system and not yet given back. */
    public synchronized long heldBytes() {
        return heldBytes;
    }

    public synchronized long peakBytes() {
        return peakBytes;
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            arenas.values().forEach(Arena::close);
            shared.close();
            arenas.clear();
            idle.clear();
            heldBytes = 0;
        }
    }
}
