package dev.millrace.service.ingest;

import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.batch.StepLabel;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.graph.BatchOutput;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.plan.Stage;
import dev.millrace.service.web.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Stands in for a running source while a format reads one request, and keeps the rows on the heap. */
final class Gathering implements BatchOutput, StepContext {
    /** A few bytes of a request can stand for very many. */
    static final long MOST_BYTES = 64 << 20;

    private static final long PART_BYTES = 256 << 10;
    private static final int BAD_ROW_BYTES = 128;

    private final Stage stage;
    private final Schema schema;
    private final int partRows;
    private final BatchBuilder rows;
    private final List<Outcome> parts = new ArrayList<>();
    private long bytes;

    Gathering(Stage stage, Schema schema, int bodyBytes) {
        this.stage = stage;
        this.schema = schema;
        long rowBytes =
                Math.max(1, schema.types().stream().mapToLong(Type::bytes).sum());
        partRows = Math.clamp(Math.min(PART_BYTES, 2L * bodyBytes) / rowBytes, 1, Integer.MAX_VALUE);
        charge(rowBytes);
        rows = new BatchBuilder(Allocator.HEAP, label(), schema.types(), partRows);
    }

    List<Outcome> parts() {
        flush();
        return parts;
    }

    private void charge(long more) {
        bytes += more;
        if (bytes > MOST_BYTES) {
            throw tooLarge();
        }
    }

    static Refusal tooLarge() {
        return Refusal.tooLarge("once it is unpacked, a request", MOST_BYTES);
    }

    boolean isOverfull() {
        return bytes > MOST_BYTES;
    }

    @Override
    public void emit(Outcome part) {
        parts.add(part);
        for (Column column : part.good().columns()) {
            charge(column.data().byteSize());
            if (column.type().element() == DType.STRING) {
                for (int row = 0; row < part.good().rows(); row++) {
                    charge(column.bytes(row).byteSize());
                }
            }
        }
        part.gaps()
                .forEach(gap -> charge(BAD_ROW_BYTES
                        + gap.row().reason().length()
                        + gap.row().text().length()));
    }

    @Override
    public void flush() {
        if (!rows.isEmpty()) {
            emit(rows.build());
        }
    }

    @Override
    public StepContext context() {
        return this;
    }

    @Override
    public BatchBuilder rows() {
        return rows;
    }

    @Override
    public StepLabel label() {
        return stage.last().label();
    }

    @Override
    public List<Schema> inputs() {
        return List.of();
    }

    @Override
    public Schema output() {
        return schema;
    }

    @Override
    public int batchRows() {
        return partRows;
    }

    @Override
    public Duration latency() {
        return Duration.ZERO;
    }

    @Override
    public Pool pool() {
        throw new UnsupportedOperationException("a request is read outside any run");
    }

    @Override
    public Device device() {
        return stage.device();
    }

    @Override
    public List<Lane> lanes() {
        return List.of();
    }

    /** The request has a thread of its own. */
    @Override
    public void submit(Lane lane, Runnable task) {
        task.run();
    }

    @Override
    public void count(String what, long amount) {}

    @Override
    public void notice(String remark) {}

    @Override
    public boolean isStopping() {
        return false;
    }
}
