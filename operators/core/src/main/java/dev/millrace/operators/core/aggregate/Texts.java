package dev.millrace.operators.core.aggregate;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.memory.Region;
import dev.millrace.operators.core.keyed.Longs;
import dev.millrace.operators.core.keyed.Sweeps;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;

/** The strings that state holds, each known by a handle. Strings that no state names any more are swept out. */
final class Texts implements AutoCloseable {
    private final Allocator pool;
    private final Sweeps sweeps = new Sweeps();
    private Region text;
    private long bytes;

    Texts(Allocator pool) {
        this.pool = pool;
        text = new Region(pool);
    }

    /** A column with handles in place of any strings, which the caller releases. */
    Column words(Column column, int rows) {
        return column.type().element() == DType.STRING
                ? Longs.column(pool, DType.I64, rows, row -> add(column.bytes(row)))
                : column.share();
    }

    private long add(MemorySegment string) {
        if (string.byteSize() == 0) {
            return Timestamps.MISSING;
        }
        long handle = bytes;
        bytes += Integer.BYTES + string.byteSize();
        text.reserve(bytes).set(JAVA_INT_UNALIGNED, handle, (int) string.byteSize());
        text.memory().asSlice(handle + Integer.BYTES).copyFrom(string);
        return handle;
    }

    private static MemorySegment string(Region text, long handle) {
        return handle == Timestamps.MISSING
                ? MemorySegment.NULL
                : text.memory().asSlice(handle + Integer.BYTES, text.memory().get(JAVA_INT_UNALIGNED, handle));
    }

    /** Room for results of a type, in which a string is its handle. */
    Column allocate(Type type, int rows) {
        return Column.allocate(pool, type.element() == DType.STRING ? type.with(DType.I64) : type, rows);
    }

    /** Takes over results, and gives them their real type. */
    Column column(Type type, int rows, Column results) {
        if (type.element() != DType.STRING) {
            return results;
        }
        ColumnBuilder strings = new ColumnBuilder(pool, type, rows);
        for (int row = 0; row < rows; row++) {
            strings.setBytes(row, string(text, Longs.get(results, row)));
        }
        results.release();
        return strings.build(rows);
    }

    /** If it is worth it, has the state replace each of its handles, of which it has this many, with a new one. */
    void sweep(long handles, Consumer<LongUnaryOperator> state) {
        if (bytes > 0 && sweeps.areDue(bytes)) {
            try (Region old = text) {
                text = new Region(pool);
                bytes = 0;
                state.accept(handle -> add(string(old, handle)));
            }
            sweeps.leave(bytes + handles * Integer.BYTES);
        }
    }

    void persist(State state) {
        bytes = state.keep(bytes);
        state.keep(text, bytes);
    }

    @Override
    public void close() {
        text.close();
    }
}
