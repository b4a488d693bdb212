package dev.millrace.engine.batch;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.memory.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Rows in columns. A batch never changes once made, and has one owner, who releases it or hands it on. Every method
 * that returns a batch leaves this one with its owner.
 */
public final class Batch implements Signal {
    /** The text that plans allow for each string. A batch whose strings are longer ends early. */
    public static final int PLANNED_STRING_BYTES = 56;

    private final int rows;
    private final List<Column> columns;
    private final Places places;
    private final DeviceCopies deviceCopies;
    private final AtomicBoolean released = new AtomicBoolean();

    /** Takes over the columns and the places. */
    public Batch(int rows, List<Column> columns, Places places) {
        this(rows, columns, places, new DeviceCopies());
    }

    private Batch(int rows, List<Column> columns, Places places, DeviceCopies deviceCopies) {
        this.deviceCopies = deviceCopies;
        this.rows = rows;
        this.columns = List.copyOf(columns);
        this.places = places;
    }

    /** What a batch of these columns takes from the budget. */
    public static long footprint(List<Type> types, int rows) {
        long bytes = Pool.footprint((long) rows * Long.BYTES);
        for (Type type : types) {
            bytes += Pool.footprint(rows * type.bytes());
            // Text grows by doubling, and a batch ends only once it has passed its share.
            bytes += type.element() == DType.STRING ? Pool.footprint(2L * rows * PLANNED_STRING_BYTES) : 0;
        }
        return bytes;
    }

    public int rows() {
        return rows;
    }

    public List<Column> columns() {
        return columns;
    }

    public Column column(int index) {
        return columns.get(index);
    }

    public Places places() {
        return places;
    }

    public DeviceCopies deviceCopies() {
        return deviceCopies;
    }

    @Override
    public Batch share() {
        return view(0, rows);
    }

    public Batch view(int from, int count) {
        List<Column> views = new ArrayList<>(columns.size());
        for (Column column : columns) {
            views.add(column.view(from, count));
        }
        return new Batch(count, views, places.view(from, count), deviceCopies.retain());
    }

    public Batch viewColumns(int[] kept) {
        List<Column> views = new ArrayList<>(kept.length);
        for (int index : kept) {
            views.add(columns.get(index).share());
        }
        return new Batch(rows, views, places.view(0, rows), deviceCopies.retain());
    }

    /** The same rows with other columns, which the result takes over. */
    public Batch withColumns(List<Column> others) {
        return new Batch(rows, others, places.view(0, rows));
    }

    /** A copy of the first {@code count} of the listed rows. */
    public Batch copyRows(Allocator allocator, int[] listed, int count) {
        List<Column> copies = new ArrayList<>(columns.size());
        for (Column column : columns) {
            copies.add(column.copyRows(allocator, listed, count));
        }
        return new Batch(count, copies, places.copyRows(allocator, listed, count));
    }

    /** A copy of the listed rows in which a given column, taken over, stands in for the one at an index. */
    public Batch copyRows(Allocator allocator, int[] listed, int count, int index, Column replacement) {
        List<Column> copies = new ArrayList<>(columns.size());
        for (int i = 0; i < columns.size(); i++) {
            copies.add(i == index ? replacement : columns.get(i).copyRows(allocator, listed, count));
        }
        return new Batch(count, copies, places.copyRows(allocator, listed, count));
    }

    /** Does nothing the second time. */
    @Override
    public void release() {
        if (!released.getAndSet(true)) {
            columns.forEach(Column::release);
            places.release();
            deviceCopies.release();
        }
    }
}
