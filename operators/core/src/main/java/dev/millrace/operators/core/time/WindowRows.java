package dev.millrace.operators.core.time;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.state.KeyTable;
import dev.millrace.engine.state.Words;
import dev.millrace.operators.core.aggregate.Accumulators;
import dev.millrace.operators.core.keyed.Longs;
import dev.millrace.operators.core.keyed.Results;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers closed windows into a batch: start, end, keys, results and event time. */
final class WindowRows {
    private final StepContext context;
    private final int capacity;
    private int[] keys = new int[16];
    private int[] entries = new int[16];
    private long[] starts = new long[16];
    private long[] ends = new long[16];
    private long[] arrivals = new long[16];
    private int size;

    WindowRows(StepContext context) {
        this.context = context;
        capacity = context.batchRows();
    }

    /** Refuses a time whose windows would reach past what a timestamp can hold. */
    static void checkRange(long time, long reachNs) {
        if (Timestamps.plus(time, reachNs) == Long.MAX_VALUE || Timestamps.plus(time, -reachNs) == Long.MIN_VALUE) {
            throw new RunException(
                    "the window around " + Timestamps.format(time) + " reaches outside the years 1678 to 2261");
        }
    }

    int room() {
        return capacity - size;
    }

    private void reserve(int more) {
        if (size + more > keys.length) {
            int length = Math.min(capacity, Math.max(size + more, 4 * size));
            keys = Arrays.copyOf(keys, length);
            entries = Arrays.copyOf(entries, length);
            starts = Arrays.copyOf(starts, length);
            ends = Arrays.copyOf(ends, length);
            arrivals = Arrays.copyOf(arrivals, length);
        }
    }

    /** Adds consecutive entries of one window, whose keys and first arrivals have the same numbers. */
    void addRun(int first, int count, long start, long end, Words firstArrivals) {
        reserve(count);
        for (int i = 0; i < count; i++) {
            keys[size + i] = first + i;
            entries[size + i] = first + i;
        }
        Arrays.fill(starts, size, size + count, start);
        Arrays.fill(ends, size, size + count, end);
        MemorySegment.copy(firstArrivals.memory(), JAVA_LONG, (long) first * Long.BYTES, arrivals, size, count);
        size += count;
    }

    void add(int key, int entry, long start, long end, long firstArrival) {
        reserve(1);
        keys[size] = key;
        entries[size] = entry;
        starts[size] = start;
        ends[size] = end;
        arrivals[size++] = firstArrival;
    }

    /** Gives null if nothing was added. */
    @Nullable
    Batch take(KeyTable table, Accumulators totals) {
        if (size == 0) {
            return null;
        }
        Pool pool = context.pool();
        List<Column> columns = new ArrayList<>(List.of(
                Longs.column(pool, DType.TIMESTAMP, size, starts), Longs.column(pool, DType.TIMESTAMP, size, ends)));
        columns.addAll(table.columns(pool, keys, size));
        columns.addAll(totals.results(entries, size));
        for (int row = 0; row < size; row++) {
            ends[row]--;
        }
        columns.add(Longs.column(pool, DType.TIMESTAMP, size, ends));
        Column opened = Longs.column(pool, DType.I64, size, arrivals);
        Batch batch = Results.ordered(columns, columns.get(1), opened, "the window opened by input row");
        opened.release();
        size = 0;
        return batch;
    }
}
