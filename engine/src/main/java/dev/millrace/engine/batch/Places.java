package dev.millrace.engine.batch;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Allocator;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where each row of a batch came from. Consecutive positions need no memory. */
public final class Places {
    private final String prefix;
    private final long first;
    private final @Nullable Column positions;

    private Places(String prefix, long first, @Nullable Column positions) {
        this.prefix = prefix;
        this.first = first;
        this.positions = positions;
    }

    /** Positions that count up, under a prefix such as {@code in.csv line}. */
    public static Places counting(String prefix, long first) {
        return new Places(prefix, first, null);
    }

    /** Takes over a column of positions. */
    public static Places listed(String prefix, Column positions) {
        return new Places(prefix, 0, positions);
    }

    public long position(int row) {
        return positions == null ? first + row : positions.getLong(row);
    }

    public BadRow reject(int row, StepLabel step, String reason, Map<String, Tensor> inputs) {
        return new BadRow(step, reason, prefix, position(row), "", inputs);
    }

    public String prefix() {
        return prefix;
    }

    public Places view(int from, int rows) {
        return new Places(prefix, first + from, positions == null ? null : positions.view(from, rows));
    }

    public Places copyRows(Allocator allocator, int[] rows, int count) {
        if (positions != null) {
            return listed(prefix, positions.copyRows(allocator, rows, count));
        }
        Column copy = Column.allocate(allocator, Type.of(DType.I64), count);
        MemorySegment to = copy.data();
        for (int i = 0; i < count; i++) {
            to.setAtIndex(JAVA_LONG, i, first + rows[i]);
        }
        return listed(prefix, copy);
    }

    void release() {
        if (positions != null) {
            positions.release();
        }
    }
}
