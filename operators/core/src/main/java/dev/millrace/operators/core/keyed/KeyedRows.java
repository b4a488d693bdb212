package dev.millrace.operators.core.keyed;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.memory.Region;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** One row for each key, off the heap. */
public final class KeyedRows implements AutoCloseable {
    /** A string's field is the start, length and capacity of its place in the text. */
    private static final long START = 0;

    private static final long LENGTH = 8;
    private static final long CAPACITY = 16;
    private static final long STRING_FIELD_BYTES = 24;

    private final Pool pool;
    private final Schema schema;
    private final int[] columns;
    private final long[] fields;
    private final Records records;
    private Region text;
    private long textBytes;

    /** Holds the listed columns of a schema. */
    public KeyedRows(Pool pool, Schema schema, int[] columns) {
        this.pool = pool;
        this.schema = schema;
        this.columns = columns.clone();
        fields = new long[schema.size()];
        long bytes = 0;
        for (int column : columns) {
            fields[column] = bytes;
            bytes += isString(column) ? STRING_FIELD_BYTES : schema.type(column).bytes();
        }
        records = new Records(pool, bytes);
        text = new Region(pool);
    }

    public void growTo(int keys) {
        records.growTo(keys);
    }

    public void store(int key, Batch batch, int row) {
        for (int column : columns) {
            store(key, column, batch.column(column).bytes(row));
        }
    }

    public void store(int key, int column, MemorySegment value) {
        MemorySegment page = records.page(key);
        long field = records.offset(key) + fields[column];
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

    /** A view of a key's value in a column. */
    public MemorySegment bytes(int key, int column) {
        return bytes(key, column, text);
    }

    long time(int key) {
        return bytes(key, schema.indexOf(Schema.TIME)).get(JAVA_LONG_UNALIGNED, 0);
    }

    private MemorySegment bytes(int key, int column, Region strings) {
        MemorySegment page = records.page(key);
        long field = records.offset(key) + fields[column];
        return isString(column)
                ? strings.memory()
                        .asSlice(
                                page.get(JAVA_LONG_UNALIGNED, field + START),
                                page.get(JAVA_LONG_UNALIGNED, field + LENGTH))
                : page.asSlice(field, schema.type(column).bytes());
    }

    /** Writes a key's values to the row being built. */
    public void write(int key, BatchBuilder out) {
        for (int column : columns) {
            out.column(column).setBytes(out.rows(), bytes(key, column));
        }
    }

    /** Keeps the listed keys, in ascending order, and numbers them anew from zero. */
    public void retain(int[] kept) {
        records.retain(kept);
        try (Region old = text) {
            text = new Region(pool);
            textBytes = 0;
            for (int column : IntStream.of(columns).filter(this::isString).toArray()) {
                for (int key = 0; key < kept.length; key++) {
                    MemorySegment value = bytes(key, column, old);
                    records.page(key)
                            .asSlice(records.offset(key) + fields[column], STRING_FIELD_BYTES)
                            .fill((byte) 0);
                    store(key, column, value);
                }
            }
        }
    }

    private boolean isString(int column) {
        return schema.type(column).element() == DType.STRING;
    }

    public void persist(State state) {
        records.persist(state);
        textBytes = state.keep(textBytes);
        state.keep(text, textBytes);
    }

    @Override
    public void close() {
        records.close();
        text.close();
    }
}
