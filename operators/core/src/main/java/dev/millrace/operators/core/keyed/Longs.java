package dev.millrace.operators.core.keyed;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Allocator;
import java.lang.foreign.MemorySegment;
import java.util.function.IntToLongFunction;

/** Columns of 64-bit integers. */
public final class Longs {

    private Longs() {}

    public static Column column(Allocator pool, DType type, int rows, IntToLongFunction values) {
        Column column = Column.allocate(pool, Type.of(type), rows);
        MemorySegment data = column.data();
        for (int row = 0; row < rows; row++) {
            data.setAtIndex(JAVA_LONG_UNALIGNED, row, values.applyAsLong(row));
        }
        return column;
    }

    /** A copy of the first entries of an array. */
    public static Column column(Allocator pool, DType type, int rows, long[] values) {
        Column column = Column.allocate(pool, Type.of(type), rows);
        MemorySegment.copy(values, 0, column.data(), JAVA_LONG_UNALIGNED, 0, rows);
        return column;
    }

    /** Whether all lie from a start up to an end. With no branch in it, the JIT compiler makes vectors of the loop. */
    public static boolean areWithin(Column column, long start, long end) {
        MemorySegment data = column.data();
        long outside = 0;
        for (int row = 0, rows = (int) (data.byteSize() / Long.BYTES); row < rows; row++) {
            long value = data.getAtIndex(JAVA_LONG_UNALIGNED, row);
            outside |= (value - start) | (end - 1 - value);
        }
        return outside >= 0;
    }

    public static long[] toArray(Column column) {
        return column.data().toArray(JAVA_LONG_UNALIGNED);
    }

    public static long get(Column column, int row) {
        return column.data().getAtIndex(JAVA_LONG_UNALIGNED, row);
    }
}
