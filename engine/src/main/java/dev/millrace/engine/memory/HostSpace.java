package dev.millrace.engine.memory;

import dev.millrace.engine.error.RunException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Off-heap memory for one pool. */
final class HostSpace implements Space {
    /** A device pins whole pages, so no two buffers that it may pin share one. */
    private static final int PAGE_BYTES = 4096;

    private final Arena shared = Arena.ofShared();
    private final Map<Long, Arena> arenasByAddress = new ConcurrentHashMap<>();

    static int alignment(long bytes) {
        return bytes <= Pool.LARGEST_SHARED ? Pool.ALIGNMENT : PAGE_BYTES;
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // Each arena is kept, and closed by free.
    public MemorySegment allocate(long bytes) {
        if (bytes <= Pool.LARGEST_SHARED) {
            return shared.allocate(bytes, Pool.ALIGNMENT);
        }
        Arena arena = Arena.ofShared();
        MemorySegment memory = arena.allocate(bytes, PAGE_BYTES);
        arenasByAddress.put(memory.address(), arena);
        return memory;
    }

    @Override
    public void free(MemorySegment memory) {
        Optional.ofNullable(arenasByAddress.remove(memory.address())).ifPresent(Arena::close);
    }

    @Override
    public RuntimeException exhausted(String figures) {
        return new RunException(figures + "; raise it with --memory");
    }

    @Override
    public void close() {
        shared.close();
    }
}
