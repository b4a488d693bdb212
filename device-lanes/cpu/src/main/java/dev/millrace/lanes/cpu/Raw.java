package dev.millrace.lanes.cpu;

import static dev.millrace.engine.memory.Unchecked.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Memory by address, for kernels. The run keeps every buffer alive while a kernel may touch it. */
final class Raw {

    private Raw() {}

    /*
     * Scalar kernels reach memory through these. Each takes too much stack for the quick compiler to inline, so a new
     * kernel calls code that is already optimised, instead of crawling through the layers of a memory segment. And each is
     * so short that the optimising compiler inlines it whatever its profile says.
     */

    static byte byteAt(long pointer, long offset) {
        return MEMORY.get(JAVA_BYTE, pointer + offset);
    }

    static void put(long pointer, long offset, byte value) {
        MEMORY.set(JAVA_BYTE, pointer + offset, value);
    }

    static short shortAt(long pointer, long offset) {
        return MEMORY.get(JAVA_SHORT_UNALIGNED, pointer + offset);
    }

    static void put(long pointer, long offset, short value) {
        MEMORY.set(JAVA_SHORT_UNALIGNED, pointer + offset, value);
    }

    static int intAt(long pointer, long offset) {
        return MEMORY.get(JAVA_INT_UNALIGNED, pointer + offset);
    }

    static void put(long pointer, long offset, int value) {
        MEMORY.set(JAVA_INT_UNALIGNED, pointer + offset, value);
    }

    static long longAt(long pointer, long offset) {
        return MEMORY.get(JAVA_LONG_UNALIGNED, pointer + offset);
    }

    static void put(long pointer, long offset, long value) {
        MEMORY.set(JAVA_LONG_UNALIGNED, pointer + offset, value);
    }

    static float floatAt(long pointer, long offset) {
        return MEMORY.get(JAVA_FLOAT_UNALIGNED, pointer + offset);
    }

    static void put(long pointer, long offset, float value) {
        MEMORY.set(JAVA_FLOAT_UNALIGNED, pointer + offset, value);
    }

    static double doubleAt(long pointer, long offset) {
        return MEMORY.get(JAVA_DOUBLE_UNALIGNED, pointer + offset);
    }

    static void put(long pointer, long offset, double value) {
        MEMORY.set(JAVA_DOUBLE_UNALIGNED, pointer + offset, value);
    }

    static long loadInteger(long address, int bytes) {
        return switch (bytes) {
            case 1 -> MEMORY.get(JAVA_BYTE, address);
            case 2 -> MEMORY.get(JAVA_SHORT_UNALIGNED, address);
            case 4 -> MEMORY.get(JAVA_INT_UNALIGNED, address);
            default -> MEMORY.get(JAVA_LONG_UNALIGNED, address);
        };
    }

    static double loadFloat(long address, int bytes) {
        return switch (bytes) {
            case 2 -> Float.float16ToFloat(MEMORY.get(JAVA_SHORT_UNALIGNED, address));
            case 4 -> MEMORY.get(JAVA_FLOAT_UNALIGNED, address);
            default -> MEMORY.get(JAVA_DOUBLE_UNALIGNED, address);
        };
    }

    static void storeInteger(long address, int bytes, long value) {
        switch (bytes) {
            case 1 -> MEMORY.set(JAVA_BYTE, address, (byte) value);
            case 2 -> MEMORY.set(JAVA_SHORT_UNALIGNED, address, (short) value);
            case 4 -> MEMORY.set(JAVA_INT_UNALIGNED, address, (int) value);
            default -> MEMORY.set(JAVA_LONG_UNALIGNED, address, value);
        }
    }

    /** Kernels know a string by the address of its length. */
    static MemorySegment string(long address) {
        return MEMORY.asSlice(address + Integer.BYTES, MEMORY.get(JAVA_INT_UNALIGNED, address));
    }

    /** Orders by unsigned bytes, which for UTF-8 is by code point. */
    static int compareStrings(long a, long b) {
        int lengthA = MEMORY.get(JAVA_INT_UNALIGNED, a);
        int lengthB = MEMORY.get(JAVA_INT_UNALIGNED, b);
        for (int i = 0; i < Math.min(lengthA, lengthB); i++) {
            int order = Byte.compareUnsigned(
                    MEMORY.get(JAVA_BYTE, a + Integer.BYTES + i), MEMORY.get(JAVA_BYTE, b + Integer.BYTES + i));
            if (order != 0) {
                return order;
            }
        }
        return lengthA - lengthB;
    }
}
