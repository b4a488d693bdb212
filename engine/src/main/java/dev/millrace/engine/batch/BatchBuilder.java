package dev.millrace.engine.batch;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Allocator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Gathers rows into batches. Write the columns at {@link #rows()}, then end the row, or reject it. */
public final class BatchBuilder implements AutoCloseable {
    /** Bad rows wait on the heap, outside the budget. */
    private static final int MOST_BAD_ROWS = 1024;

    private final Allocator allocator;
    private final StepLabel step;
    private final ColumnBuilder[] columns;
    private final ColumnBuilder[] strings;
    private final ColumnBuilder positions;
    private final Map<Integer, String> constants = new HashMap<>();
    private List<Outcome.Gap> gaps = new ArrayList<>();
    private String prefix = "row";
    private int capacity;
    private int rows;
    private long firstPosition;
    private boolean counting = true;
    private long badTextBytes;

    public BatchBuilder(Allocator allocator, StepLabel step, List<Type> types, int capacity) {
        this.allocator = allocator;
        this.step = step;
        this.capacity = capacity;
        columns = types.stream()
                .map(type -> new ColumnBuilder(allocator, type, capacity))
                .toArray(ColumnBuilder[]::new);
        strings = Stream.of(columns)
                .filter(column -> column.type().element() == DType.STRING)
                .toArray(ColumnBuilder[]::new);
        positions = new ColumnBuilder(allocator, Type.of(DType.I64), capacity);
    }

    /** Changes the size of the batches. It can be lowered only while the builder is empty. */
    public void capacity(int rowsPerBatch) {
        capacity = rowsPerBatch;
        positions.capacity(capacity);
        for (ColumnBuilder column : columns) {
            column.capacity(capacity);
        }
    }

    /** An empty builder with the same columns, constants and kind of place, for another thread. */
    public BatchBuilder sibling(int rowsPerBatch) {
        BatchBuilder sibling = new BatchBuilder(
                allocator, step, Stream.of(columns).map(ColumnBuilder::type).toList(), rowsPerBatch);
        sibling.prefix = prefix;
        sibling.constants.putAll(constants);
        return sibling;
    }

    /** Sets what positions count, such as {@code in.csv line}. The builder must be empty. */
    public void place(String placePrefix) {
        prefix = placePrefix;
    }

    /** Gives a string column one value in every row from now on. The builder must be empty. */
    public void constant(int column, String value) {
        constants.put(column, value);
    }

    public ColumnBuilder column(int index) {
        return columns[index];
    }

    /** The number of rows so far, which is the index of the row being written. */
    public int rows() {
        return rows;
    }

    public int room() {
        return capacity - rows;
    }

    public boolean isEmpty() {
        return rows == 0 && gaps.isEmpty();
    }

    public boolean isFull() {
        if (rows == capacity || gaps.size() == MOST_BAD_ROWS) {
            return true;
        }
        long share = (long) capacity * Batch.PLANNED_STRING_BYTES;
        for (ColumnBuilder column : strings) {
            if (column.textBytes() >= share) {
                return true;
            }
        }
        return badTextBytes >= share;
    }

    /** Ends rows that came from consecutive positions. */
    public void endRows(int count, long position) {
        if (rows == 0) {
            firstPosition = position;
        } else if (counting && position != firstPosition + rows) {
            counting = false;
            list(0, rows, firstPosition);
        }
        if (!counting) {
            list(rows, count, position);
        }
        rows += count;
    }

    private void list(int from, int count, long position) {
        for (int i = 0; i < count; i++) {
            positions.setLong(from + i, position + i);
        }
    }

    /** Drops whatever was written of the current row, and records why. */
    public void reject(long position, String reason, String text) {
        reject(new BadRow(step, reason, prefix, position, text, Map.of()));
    }

    public void reject(BadRow row) {
        badTextBytes += row.text().length();
        gaps.add(new Outcome.Gap(rows, row));
    }

    /** Takes what was gathered, and leaves the builder empty. */
    public Outcome build() {
        constants.forEach((column, value) -> columns[column].fill(rows, value));
        List<Column> built = new ArrayList<>(columns.length);
        for (ColumnBuilder column : columns) {
            built.add(column.build(rows));
        }
        Places places =
                counting ? Places.counting(prefix, firstPosition) : Places.listed(prefix, positions.build(rows));
        Outcome outcome = new Outcome(new Batch(rows, built, places), gaps);
        gaps = new ArrayList<>();
        rows = 0;
        counting = true;
        badTextBytes = 0;
        return outcome;
    }

    @Override
    public void close() {
        positions.close();
        for (ColumnBuilder column : columns) {
            column.close();
        }
    }
}
