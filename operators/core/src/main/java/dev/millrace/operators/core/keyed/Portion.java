package dev.millrace.operators.core.keyed;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.state.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** The rows of a batch that belong to one shard, where they lie. The batch is borrowed. */
public final class Portion {
    public static final int NO_COLUMN = -1;

    private final Batch whole;
    private final int[] rows;
    private final int size;

    /** Empty if the batch ends with a column of arrival numbers. */
    private final OptionalLong firstArrival;

    private final Pool pool;

    Portion(Batch whole, int[] rows, int size, OptionalLong firstArrival, Pool pool) {
        this.whole = whole;
        this.rows = rows;
        this.size = size;
        this.firstArrival = firstArrival;
        this.pool = pool;
    }

    public int size() {
        return size;
    }

    /** With the rows of all shards. */
    public Batch whole() {
        return whole;
    }

    /** A row's number in order of arrival. */
    public long arrival(int row) {
        return firstArrival.isPresent()
                ? firstArrival.getAsLong() + rows[row]
                : Longs.get(Shard.arrivals(whole), rows[row]);
    }

    /** The rows, with their arrival numbers as a last column. */
    public Batch copy() {
        return copy(Places.counting("row", 0));
    }

    /** As {@link #copy()}, for a shard whose messages say where in its source a row lies. */
    public Batch copyWithPlaces() {
        return copy(
                size == whole.rows()
                        ? whole.places().view(0, size)
                        : whole.places().copyRows(pool, rows, size));
    }

    private Batch copy(Places places) {
        List<Column> columns = columns(NO_COLUMN);
        if (firstArrival.isPresent()) {
            columns.add(Column.allocate(pool, Type.of(DType.I64), size));
            long numbers = Words.originOf(columns.getLast().data());
            for (int row = 0; row < size; row++) {
                Words.write(numbers + row, arrival(row));
            }
        }
        return new Batch(size, columns, places);
    }

    /** The rows alone. A column in which all the batch's values serve alike is not copied, and holds any of them. */
    public Batch copyBare(int alikeColumn) {
        return new Batch(size, columns(alikeColumn), Places.counting("row", 0));
    }

    private List<Column> columns(int alikeColumn) {
        List<Column> columns = new ArrayList<>();
        for (Column column : whole.columns()) {
            columns.add(
                    size == whole.rows() || columns.size() == alikeColumn
                            ? column.view(0, size)
                            : column.copyRows(pool, rows, size));
        }
        return columns;
    }
}
