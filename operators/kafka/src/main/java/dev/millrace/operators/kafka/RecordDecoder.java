package dev.millrace.operators.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.StepContext;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Turns a partition's records into rows: the columns of each value, and then its key and time if they are asked for. */
final class RecordDecoder {
    private static final int MOST_BYTES_AT_ONCE = 4 << 20;
    private static final long NANOS_PER_MILLI = 1_000_000;

    private final ValueDecoder values;
    private final boolean hasKey;
    private final boolean hasTime;
    private final Schema schema;

    RecordDecoder(Options options) {
        try {
            values = new ValueDecoder(options);
        } catch (IOException problem) {
            throw new PipelineException(Messages.reason(problem), problem);
        }
        hasKey = options.has("key_column");
        hasTime = options.has("time_column");
        schema = with(
                with(values.schema(), options, "key_column", DType.STRING), options, "time_column", DType.TIMESTAMP);
    }

    private static Schema with(Schema columns, Options options, String option, DType type) {
        if (options.has(option) && columns.has(options.text(option))) {
            throw new PipelineException("'" + option + "' must be a new name, but there is a column "
                    + Messages.quote(options.text(option)));
        }
        return options.has(option) ? columns.with(options.text(option), Type.of(type)) : columns;
    }

    static String place(String topic, int partition) {
        return "topic " + topic + " partition " + partition + " offset";
    }

    Schema schema() {
        return schema;
    }

    /** Where the records that are decoded together end. One that is known to be bad stands alone. */
    int endOfBatch(List<ConsumerRecord<byte[], byte[]>> records, int from, int mostRows) {
        int end = Math.min(records.size(), from + (values.takesMany() ? mostRows : 1));
        int to = from;
        for (long bytes = 0; to < end && bytes < MOST_BYTES_AT_ONCE && problem(records.get(to)) == null; to++) {
            bytes += records.get(to).value().length;
        }
        return Math.max(to, from + 1);
    }

    private @Nullable String problem(ConsumerRecord<byte[], byte[]> record) {
        if (record.value() == null) {
            return "it is a tombstone, which has no value";
        }
        if (values.isBlank(record.value())) {
            return "its value is empty";
        }
        if (hasKey && record.key() != null && !isText(record.key())) {
            return "its key is not UTF-8 text";
        }
        return hasTime && record.timestamp() > Long.MAX_VALUE / NANOS_PER_MILLI
                ? "its record time is past the year 2262"
                : null;
    }

    List<Outcome> decode(List<ConsumerRecord<byte[], byte[]>> records, StepContext context) throws IOException {
        ConsumerRecord<byte[], byte[]> first = records.getFirst();
        String problem = problem(first);
        List<Outcome> decoded = problem == null
                ? values.decode(records.stream().map(ConsumerRecord::value).toList(), context)
                : List.of(values.refuse(
                        problem, first.key() == null ? "" : "key " + new String(first.key(), UTF_8), context));
        return decoded.stream()
                .map(rows -> new Outcome(withKeysAndTimes(rows.good(), records, context), rows.gaps())
                        .placed(
                                place(first.topic(), first.partition()),
                                number -> records.get((int) number - 1).offset(),
                                context.pool()))
                .toList();
    }

    private static boolean isText(byte[] key) {
        return Arrays.equals(key, new String(key, UTF_8).getBytes(UTF_8));
    }

    /** Takes over the rows. */
    private Batch withKeysAndTimes(Batch rows, List<ConsumerRecord<byte[], byte[]>> records, StepContext context) {
        List<Column> columns =
                new ArrayList<>(rows.columns().stream().map(Column::share).toList());
        for (Type type : schema.types().subList(columns.size(), schema.size())) {
            ColumnBuilder column = new ColumnBuilder(context.pool(), type, rows.rows());
            for (int row = 0; row < rows.rows(); row++) {
                ConsumerRecord<byte[], byte[]> record =
                        records.get((int) rows.places().position(row) - 1);
                if (type.element() == DType.STRING) {
                    column.setBytes(row, MemorySegment.ofArray(Objects.requireNonNullElse(record.key(), new byte[0])));
                } else {
                    column.setLong(
                            row, record.timestamp() < 0 ? Timestamps.MISSING : record.timestamp() * NANOS_PER_MILLI);
                }
            }
            columns.add(column.build(rows.rows()));
        }
        Batch all = rows.withColumns(columns);
        rows.release();
        return all;
    }
}
