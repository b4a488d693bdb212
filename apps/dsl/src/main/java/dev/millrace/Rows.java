package dev.millrace;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.memory.Allocator;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SequencedMap;

/** An immutable batch of rows that belongs to your code. A column's elements come as one flat, row-major array. */
public final class Rows {
    private final Schema schema;

    /** Its memory belongs to the garbage collector, so it is never released. */
    private final Batch batch;

    private Rows(Schema schema, Batch batch) {
        this.schema = schema;
        this.batch = batch;
    }

    /** Copies an f32 column whose rows each have the given shape. Add more columns with {@link #and}. */
    public static Rows of(String column, float[] values, int... rowShape) {
        return of(column, Type.of(DType.F32, rowShape), MemorySegment.ofArray(values));
    }

    public static Rows of(String column, double[] values, int... rowShape) {
        return of(column, Type.of(DType.F64, rowShape), MemorySegment.ofArray(values));
    }

    public static Rows of(String column, int[] values, int... rowShape) {
        return of(column, Type.of(DType.I32, rowShape), MemorySegment.ofArray(values));
    }

    public static Rows of(String column, long[] values, int... rowShape) {
        return of(column, Type.of(DType.I64, rowShape), MemorySegment.ofArray(values));
    }

    /** Copies a column of any type but bools and strings from its bytes, in native order. */
    public static Rows of(String column, Type type, MemorySegment bytes) {
        if (bytes.byteSize() % type.bytes() != 0 || type.element() == DType.STRING || type.element() == DType.BOOL) {
            throw new IllegalArgumentException(Messages.count(
                            bytes.byteSize() / type.element().bytes(), "value") + " cannot be read as rows of " + type);
        }
        int rows = Math.toIntExact(bytes.byteSize() / type.bytes());
        Column copy = Column.allocate(Allocator.HEAP, type, rows);
        copy.data().copyFrom(bytes);
        return of(Schema.of(column, type), rows, List.of(copy));
    }

    public static Rows of(String column, List<String> values) {
        ColumnBuilder strings = new ColumnBuilder(Allocator.HEAP, Type.of(DType.STRING), values.size());
        int row = 0;
        for (String value : values) {
            strings.setString(row++, value);
        }
        return of(Schema.of(column, strings.type()), row, List.of(strings.build(row)));
    }

    private static Rows of(Schema schema, int rows, List<Column> columns) {
        return new Rows(schema, new Batch(rows, columns, Places.counting("row", 1)));
    }

    static Rows copyOf(Schema schema, Batch batch, Allocator allocator) {
        return of(schema, batch.rows(), copyColumns(batch, allocator));
    }

    static List<Column> copyColumns(Batch batch, Allocator allocator) {
        Column[] copies = new Column[batch.columns().size()];
        for (int i = 0; i < copies.length; i++) {
            ColumnBuilder copy = new ColumnBuilder(allocator, batch.column(i).type(), batch.rows());
            copy.copy(batch.column(i), 0, batch.rows(), 0);
            copies[i] = copy.build(batch.rows());
        }
        return List.of(copies);
    }

    /** These columns and then another batch's, which has as many rows. A column of the same name is replaced. */
    public Rows and(Rows other) {
        if (other.size() != size()) {
            throw new IllegalArgumentException(
                    "cannot put " + Messages.count(other.size(), "row") + " beside " + size());
        }
        SequencedMap<String, Type> types = schema.toMap();
        types.putAll(other.schema.toMap());
        return of(
                new Schema(types),
                size(),
                types.keySet().stream()
                        .map(name -> (other.schema.has(name) ? other : this).column(name))
                        .toList());
    }

    /** A copy off the heap, which a pipeline then reads in place, on a GPU too. It pays for data that is sent many times. */
    public Rows offHeap() {
        return copyOf(schema, batch, Allocator.COLLECTED);
    }

    public Schema schema() {
        return schema;
    }

    public int size() {
        return batch.rows();
    }

    public float[] floats(String column) {
        return array(column, float[].class);
    }

    public double[] doubles(String column) {
        return array(column, double[].class);
    }

    public long[] longs(String column) {
        return array(column, long[].class);
    }

    public List<String> strings(String column) {
        return of(schema.select(List.of(column)), size(), List.of(column(column)))
                .toList(String.class);
    }

    /** One value of any type. */
    public Tensor get(String column, int row) {
        return column(column).copyRow(row);
    }

    /** The rows as records, or the only column as arrays, numbers or strings. */
    public <T> List<T> toList(Class<T> type) {
        RowReader<T> reader = new RowReader<>(type, schema);
        List<T> items = new ArrayList<>(size());
        for (int row = 0; row < size(); row++) {
            items.add(reader.read(batch, row));
        }
        return items;
    }

    Batch batch() {
        return batch;
    }

    private <A> A array(String name, Class<A> type) {
        JavaValues.checkReadable(name, schema.type(name), type);
        Type column = schema.type(name);
        return type.cast(JavaValues.toArray(
                column(name).data(),
                column.element(),
                0,
                Math.multiplyExact(size(), column.size()),
                JavaValues.element(name, type)));
    }

    private Column column(String name) {
        return batch.column(schema.indexOf(name));
    }

    @Override
    public String toString() {
        return Messages.count(size(), "row") + " of " + schema;
    }
}
