package dev.millrace.engine.device;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Buffer;
import dev.millrace.engine.memory.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One batch's visit to an accelerator. It owns every column that it gives, and is closed once the device is done. */
public final class Trip implements AutoCloseable {
    private final WorkQueue queue;
    private final Lane lane;
    private final Pool pool;
    private final List<Column> held = new ArrayList<>();

    public Trip(Session session, Lane lane, Pool pool) {
        queue = session.queue(lane);
        this.lane = lane;
        this.pool = pool;
    }

    /** The host memory that a copy of this many bytes may take. */
    static long stagingBytes(long bytes) {
        return Pool.footprint(Math.max(bytes, Buffer.SMALLEST_PINNED));
    }

    /** Takes over a column. */
    public Column hold(Column column) {
        held.add(column);
        return column;
    }

    /** Room on the host that the device can reach. */
    Column pinned(Type type, int rows) {
        Column column = hold(new Column(type, rows, pool.allocate(stagingBytes(rows * type.bytes())), null));
        column.pin(queue::pin);
        return column;
    }

    private Column onDevice(Type type, int rows) {
        return hold(Column.allocate(queue.memory(), type, rows));
    }

    /** A batch's column on the device, if it is there already. */
    public @Nullable Column find(Batch batch, int index) {
        Column found = batch.deviceCopies().find(batch.column(index), batch.rows(), lane);
        return found == null ? null : hold(found);
    }

    /** A batch's column on the device, where it stays for the batch's other readers. */
    Column bring(Batch batch, int index) {
        Column column = find(batch, index);
        if (column == null) {
            column = upload(batch.column(index), batch.rows());
            batch.deviceCopies().add(batch.column(index), column, lane);
        }
        return column;
    }

    public Column upload(Column column, int rows) {
        Column target = onDevice(column.type(), rows);
        queue.upload(
                column.pin(queue::pin)
                        ? column.data()
                        : pinned(column.type(), rows).data().copyFrom(column.data()),
                target.data());
        return target;
    }

    /** The host's copy, which may be read once the trip is {@link #done}. */
    public Column download(Column column, int rows) {
        Column target = pinned(column.type(), rows);
        queue.download(column.data(), target.data());
        return target;
    }

    List<Column> launch(Accelerator.Code code, List<Column> inputs, List<Type> types, int rows) {
        List<Column> outputs = types.stream().map(type -> onDevice(type, rows)).toList();
        if (!outputs.isEmpty()) {
            queue.launch(code, Stream.concat(inputs.stream(), outputs.stream()).toList(), rows);
        }
        return outputs;
    }

    public List<Column> compact(Column verdicts, List<Column> columns, int kept) {
        List<Column> targets =
                columns.stream().map(column -> onDevice(column.type(), kept)).toList();
        if (!targets.isEmpty()) {
            queue.compact(verdicts, columns, targets);
        }
        return targets;
    }

    /** Completes on the lane when the work so far is done. */
    public CompletableFuture<Lane> done() {
        return lane.when(queue.fence());
    }

    /** As {@link #done}, for a caller that may block. */
    public void await() {
        BooleanSupplier reached = queue.fence();
        while (!reached.getAsBoolean()) {
            LockSupport.parkNanos(Lane.FIRST_POLL_NS);
        }
    }

    @Override
    public void close() {
        held.forEach(Column::release);
    }
}
