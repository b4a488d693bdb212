package dev.millrace.engine.data;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The type of one element. */
public enum DType {
    BOOL(1),
    I8(1),
    U8(1),
    I16(2),
    I32(4),
    I64(8),
    F16(2),
    F32(4),
    F64(8),
    /** Stored as an offset into its column's text. */
    STRING(8),
    /** Nanoseconds since the epoch, in UTC. */
    TIMESTAMP(8);

    private final int bytes;

    DType(int bytes) {
        this.bytes = bytes;
    }

    public static DType parse(String name) {
        List<String> names = Stream.of(values()).map(DType::toString).toList();
        if (!names.contains(name)) {
            throw new PipelineException(
                    "unknown type " + Messages.quote(name) + "; choose from " + Messages.list(names));
        }
        return valueOf(name.toUpperCase(Locale.ROOT));
    }

    public int bytes() {
        return bytes;
    }

    public boolean isFloat() {
        return this == F16 || this == F32 || this == F64;
    }

    public boolean isInteger() {
        return this == I8 || this == U8 || this == I16 || this == I32 || this == I64;
    }

    /** Whether arithmetic applies; it counts a bool as 0 or 1. */
    public boolean isNumeric() {
        return this != STRING && this != TIMESTAMP;
    }

    /** The least value of an integer or bool type. */
    public long min() {
        return this == U8 || this == BOOL ? 0 : -1L << (bytes * 8 - 1);
    }

    /** The greatest value of an integer or bool type. */
    public long max() {
        return switch (this) {
            case BOOL -> 1;
            case U8 -> 255;
            default -> ~min();
        };
    }

    public boolean holds(long value) {
        return min() <= value && value <= max();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
