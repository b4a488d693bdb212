package dev.millrace.engine.data;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Reads and writes elements of any type by index. A value that is too wide for its type is cut. */
public final class Elements {
    private Elements() {}

    /** An element that is not a float; a bool is 0 or 1. */
    public static long getLong(MemorySegment data, DType type, long index) {
        return switch (type) {
            case BOOL, I8 -> data.get(JAVA_BYTE, index);
            case U8 -> data.get(JAVA_BYTE, index) & 0xff;
            case I16 -> data.getAtIndex(JAVA_SHORT_UNALIGNED, index);
            case I32 -> data.getAtIndex(JAVA_INT_UNALIGNED, index);
            case I64, TIMESTAMP, STRING -> data.getAtIndex(JAVA_LONG_UNALIGNED, index);
            case F16, F32, F64 -> throw new IllegalArgumentException(type + " is not an integer type");
        };
    }

    public static double getDouble(MemorySegment data, DType type, long index) {
        return switch (type) {
            case F16 -> Float.float16ToFloat(data.getAtIndex(JAVA_SHORT_UNALIGNED, index));
            case F32 -> data.getAtIndex(JAVA_FLOAT_UNALIGNED, index);
            case F64 -> data.getAtIndex(JAVA_DOUBLE_UNALIGNED, index);
            default -> (double) getLong(data, type, index);
        };
    }

    public static void setLong(MemorySegment data, DType type, long index, long value) {
        switch (type) {
            case BOOL -> data.set(JAVA_BYTE, index, (byte) (value == 0 ? 0 : 1));
            case I8, U8 -> data.set(JAVA_BYTE, index, (byte) value);
            case I16 -> data.setAtIndex(JAVA_SHORT_UNALIGNED, index, (short) value);
            case I32 -> data.setAtIndex(JAVA_INT_UNALIGNED, index, (int) value);
            case I64, TIMESTAMP, STRING -> data.setAtIndex(JAVA_LONG_UNALIGNED, index, value);
            case F16, F32 -> setDouble(data, type, index, (float) value);
            case F64 -> setDouble(data, type, index, (double) value);
        }
    }

    public static void setDouble(MemorySegment data, DType type, long index, double value) {
        switch (type) {
            case F16 -> data.setAtIndex(JAVA_SHORT_UNALIGNED, index, Float.floatToFloat16((float) value));
            case F32 -> data.setAtIndex(JAVA_FLOAT_UNALIGNED, index, (float) value);
            case F64 -> data.setAtIndex(JAVA_DOUBLE_UNALIGNED, index, value);
            case I64, TIMESTAMP -> setLong(data, type, index, (long) value);
            default -> setLong(data, type, index, (int) value);
        }
    }

    /** Zeroed memory on the heap, for up to 16 GiB. */
    public static MemorySegment onHeap(long bytes) {
        return MemorySegment.ofArray(new long[Math.toIntExact((bytes + 7) / 8)]).asSlice(0, bytes);
    }
}
