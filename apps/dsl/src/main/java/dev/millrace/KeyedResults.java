package dev.millrace;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.state.KeyTable;
import dev.millrace.operators.core.keyed.Longs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a keyed step has emitted, on its way to a batch. One call may emit any number of rows, so it grows as needed. */
final class KeyedResults<O> implements AutoCloseable {
    private static final int FIRST_ROWS = 16;

    private final StepContext context;
    private final RowWriter<O> writer;
    private final BatchBuilder rows;
    private int[] keys = new int[FIRST_ROWS];
    private long[] times = new long[FIRST_ROWS];
    private long[] orders = new long[FIRST_ROWS];

    KeyedResults(Class<O> type, StepContext context) {
        this.context = context;
        writer = new RowWriter<>(type, Schema.empty());
        rows = new BatchBuilder(context.pool(), context.label(), writer.schema().types(), FIRST_ROWS);
        rows.place("the result of input row");
    }

    int size() {
        return rows.rows();
    }

    void add(int key, O result, long time, long order, long cause) {
        int row = size();
        if (row == keys.length) {
            keys = Arrays.copyOf(keys, 2 * row);
            times = Arrays.copyOf(times, 2 * row);
            orders = Arrays.copyOf(orders, 2 * row);
            rows.capacity(2 * row);
        }
        String problem = writer.write(result, rows);
        if (problem != null) {
            throw new RunException("in a result, " + problem);
        }
        keys[row] = key;
        times[row] = time;
        orders[row] = order;
        rows.endRows(1, cause);
    }

    /** Gives null if there are no rows. */
    @Nullable
    Batch take(KeyTable table) {
        int count = size();
        if (count == 0) {
            return null;
        }
        Batch emitted = rows.build().good();
        List<Column> columns = new ArrayList<>(table.columns(context.pool(), keys, count));
        emitted.columns().forEach(column -> columns.add(column.share()));
        Column time = Longs.column(context.pool(), DType.TIMESTAMP, count, times);
        if (context.output().isTimed()) {
            columns.add(time.share());
        }
        columns.addAll(List.of(time, Longs.column(context.pool(), DType.I64, count, orders)));
        Batch batch = emitted.withColumns(columns);
        emitted.release();
        return batch;
    }

    @Override
    public void close() {
        rows.close();
    }
}
