package dev.millrace.lanes.cpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Memory by address, for kernels. The run keeps every buffer alive while a kernel may touch it. */
final class Raw {
    /** A constant segment, so that the JIT compiler drops its checks. */
    @SuppressWarnings("restricted")
    static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    /** Changes no real address, and proves to the JIT compiler that one is within {@link #ALL}. */
    static final long ADDRESS_MASK = (1L << 60) - 1;

    private Raw() {}

    /** Kernels know a string by the address of its length. */
    static MemorySegment string(long address) {
        return ALL.asSlice(address + Integer.BYTES, ALL.get(JAVA_INT_UNALIGNED, address));
    }

    /** Orders by unsigned bytes, which for UTF-8 is by code point. */
    static int compareStrings(long a, long b) {
        int lengthA = ALL.get(JAVA_INT_UNALIGNED, a);
        int lengthB = ALL.get(JAVA_INT_UNALIGNED, b);
        for (int i = 0; i < Math.min(lengthA, lengthB); i++) {
            int order = Byte.compareUnsigned(
                    ALL.get(JAVA_BYTE, a + Integer.BYTES + i), ALL.get(JAVA_BYTE, b + Integer.BYTES + i));
            if (order != 0) {
                return order;
            }
        }
        return lengthA - lengthB;
    }
}
