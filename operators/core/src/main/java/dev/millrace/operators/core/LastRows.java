package dev.millrace.operators.core;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.memory.Region;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** The latest row of each key, off the heap, with one column left out. */
final class LastRows implements AutoCloseable {
    /** A string's field is the start, length and capacity of its place in the text. */
    private static final long START = 0;

    private static final long LENGTH = 8;
    private static final long CAPACITY = 16;
    private static final long STRING_FIELD_BYTES = 24;

    private final Schema schema;
    private final int[] columns;
    private final long[] fields;
    private final Records records;
    private final Region text;
    private long textBytes;

    LastRows(Pool pool, Schema schema, int leftOut) {
        this.schema = schema;
        columns = IntStream.range(0, schema.size())
                .filter(column -> column != leftOut)
                .toArray();
        fields = new long[schema.size()];
        long bytes = 0;
        for (int column : columns) {
            fields[column] = bytes;
            bytes += isString(column) ? STRING_FIELD_BYTES : schema.type(column).bytes();
        }
        records = new Records(pool, bytes);
        text = new Region(pool);
    }

    void remember(Batch batch, int[] keyOfRow, int keys) {
        records.growTo(keys);
        for (int row = 0; row < batch.rows(); row++) {
            if (row + 1 == batch.rows() || keyOfRow[row + 1] != keyOfRow[row]) {
                for (int column : columns) {
                    store(
                            column,
                            batch.column(column).bytes(row),
                            records.page(keyOfRow[row]),
                            records.offset(keyOfRow[row]) + fields[column]);
                }
            }
        }
    }

    private void store(int column, MemorySegment value, MemorySegment page, long field) {
        long length = value.byteSize();
        if (!isString(column)) {
            MemorySegment.copy(value, 0, page, field, length);
            return;
        }
        if (length > page.get(JAVA_LONG_UNALIGNED, field + CAPACITY)) {
            page.set(JAVA_LONG_UNALIGNED, field + START, textBytes);
            page.set(JAVA_LONG_UNALIGNED, field + CAPACITY, 2 * length);
            textBytes += 2 * length;
        }
        page.set(JAVA_LONG_UNALIGNED, field + LENGTH, length);
        MemorySegment.copy(value, 0, text.reserve(textBytes), page.get(JAVA_LONG_UNALIGNED, field + START), length);
    }

    /** Writes a key's values to the row being built. */
    void write(int key, BatchBuilder out) {
        MemorySegment page = records.page(key);
        for (int column : columns) {
            long field = records.offset(key) + fields[column];
            out.column(column)
                    .setBytes(
                            out.rows(),
                            isString(column)
                                    ? text.memory()
                                            .asSlice(
                                                    page.get(JAVA_LONG_UNALIGNED, field + START),
                                                    page.get(JAVA_LONG_UNALIGNED, field + LENGTH))
                                    : page.asSlice(field, schema.type(column).bytes()));
        }
    }

    private boolean isString(int column) {
        return schema.type(column).element() == DType.STRING;
    }

    @Override
    public void close() {
        records.close();
        text.close();
    }
}
