package dev.millrace.engine.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Device addresses as segments, which can be sliced like any other but throw if the host reads or writes them. */
public final class DeviceMemory {
    private static final MemorySegment ALL = unreachable();

    private DeviceMemory() {}

    @SuppressWarnings("restricted")
    private static MemorySegment unreachable() {
        try (Arena closed = Arena.ofConfined()) {
            return MemorySegment.NULL.reinterpret(Long.MAX_VALUE, closed, null);
        }
    }

    public static MemorySegment at(long address, long bytes) {
        return ALL.asSlice(address, bytes);
    }

    public static boolean holds(MemorySegment memory) {
        return memory.scope().equals(ALL.scope());
    }

    /** A device has no room for a request. A smaller batch may still fit. */
    public static final class ExhaustedException extends RuntimeException {
        private static final long serialVersionUID = 1;

        public ExhaustedException(String message) {
            super(message);
        }
    }
}
