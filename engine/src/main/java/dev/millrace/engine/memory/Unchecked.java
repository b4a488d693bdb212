package dev.millrace.engine.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** All of memory, for the innermost loops. */
public final class Unchecked {
    /**
     * As it is a constant, the JIT compiler drops its checks, which it would otherwise repeat after every store. So an
     * address must be in range by construction.
     */
    @SuppressWarnings("restricted")
    public static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private Unchecked() {}

    public static long addressOf(MemorySegment memory) {
        if (!memory.isNative()) {
            throw new IllegalArgumentException("the memory must be off the heap");
        }
        return memory.address();
    }

    public static int getInt(long address) {
        return MEMORY.get(JAVA_INT_UNALIGNED, address);
    }

    public static void setInt(long address, int value) {
        MEMORY.set(JAVA_INT_UNALIGNED, address, value);
    }

    /** A single number is moved directly, as a bulk copy takes several times as long to start. */
    public static void copy(long from, long to, long bytes) {
        if (bytes == Long.BYTES) {
            MEMORY.set(JAVA_LONG_UNALIGNED, to, MEMORY.get(JAVA_LONG_UNALIGNED, from));
        } else if (bytes == Integer.BYTES) {
            setInt(to, getInt(from));
        } else {
            MemorySegment.copy(MEMORY, from, MEMORY, to, bytes);
        }
    }

    /** Copies the first {@code count} of the listed 64-bit words. Both sides are off the heap. */
    public static void gatherWords(MemorySegment from, int[] indexes, int count, MemorySegment to) {
        long source = from.address();
        long words = from.byteSize() / Long.BYTES;
        long target = to.asSlice(0, (long) count * Long.BYTES).address();
        for (int i = 0; i < count; i++) {
            long word = MEMORY.get(JAVA_LONG_UNALIGNED, source + Objects.checkIndex(indexes[i], words) * Long.BYTES);
            MEMORY.set(JAVA_LONG_UNALIGNED, target + (long) i * Long.BYTES, word);
        }
    }
}
