package dev.millrace;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** Makes rows of Java objects: a column of each component of a record, or one column of anything else. */
final class RowWriter<T> {
    private static final MethodType OF_ITEM = MethodType.methodType(String.class, Object.class, BatchBuilder.class);
    private static final Handles WRITERS = new Handles();

    /** Writes one column, and gives null or what is wrong. Its components are constants to the JIT compiler. */
    record Field(int column, String name, Type type, MethodHandle getter) {
        @Nullable
        String writeLong(long value, BatchBuilder batch) {
            batch.column(column).setLong(batch.rows(), value);
            return null;
        }

        @Nullable
        String writeDouble(double value, BatchBuilder batch) {
            batch.column(column).setDouble(batch.rows(), value);
            return null;
        }

        @Nullable
        String writeObject(@Nullable Object value, BatchBuilder batch) {
            ColumnBuilder to = batch.column(column);
            String problem = value == null
                    ? writeMissing(type, to, batch.rows())
                    : getter.type().returnType().isArray()
                            ? writeArray(value, type, to, batch.rows())
                            : writeScalar(value, type, to, batch.rows());
            return problem == null ? null : Messages.quote(name) + " " + problem;
        }

        MethodHandle writer() throws ReflectiveOperationException {
            Class<?> carrier = JavaValues.carrier(getter.type().returnType(), type.element());
            MethodHandle write = MethodHandles.lookup()
                    .bind(
                            this,
                            carrier == Object.class
                                    ? "writeObject"
                                    : carrier == double.class ? "writeDouble" : "writeLong",
                            OF_ITEM.changeParameterType(0, carrier));
            return MethodHandles.filterArguments(
                    write,
                    0,
                    MethodHandles.explicitCastArguments(getter, MethodType.methodType(carrier, Object.class)));
        }
    }

    private final MethodHandle writer;
    private final Schema schema;

    /** The declared schema gives shapes, and may make bytes unsigned. */
    RowWriter(Class<T> type, Schema declared) {
        List<Field> found = new ArrayList<>();
        try {
            for (RecordComponent component :
                    type.isRecord() ? requireNonNull(type.getRecordComponents()) : new RecordComponent[0]) {
                Method accessor = component.getAccessor();
                accessor.setAccessible(true);
                found.add(field(
                        found.size(),
                        component.getName(),
                        MethodHandles.lookup().unreflect(accessor),
                        component.getAnnotation(Dims.class),
                        declared));
            }
            if (!type.isRecord()) {
                found.add(field(
                        0,
                        declared.size() == 0 ? "x" : declared.name(0),
                        MethodHandles.identity(type),
                        null,
                        declared));
            }
        } catch (ReflectiveOperationException | InaccessibleObjectException problem) {
            throw JavaValues.inaccessible(type, problem);
        }
        SequencedMap<String, Type> columns = new LinkedHashMap<>();
        found.forEach(field -> columns.put(field.name(), field.type()));
        schema = new Schema(columns);
        schema.indexesOf(declared.names());
        writer = WRITERS.get(type, schema, () -> inTurn(found));
    }

    /** One handle for all fields, which stops at the first that is wrong. */
    private static MethodHandle inTurn(List<Field> fields) throws ReflectiveOperationException {
        if (fields.size() <= 1) {
            return fields.isEmpty()
                    ? MethodHandles.empty(OF_ITEM)
                    : fields.getFirst().writer();
        }
        int half = fields.size() / 2;
        MethodHandle isFine = MethodHandles.lookup()
                .findStatic(Objects.class, "isNull", MethodType.methodType(boolean.class, Object.class))
                .asType(MethodType.methodType(boolean.class, String.class));
        MethodHandle rest = MethodHandles.guardWithTest(
                isFine,
                MethodHandles.dropArguments(inTurn(fields.subList(half, fields.size())), 0, String.class),
                MethodHandles.dropArguments(MethodHandles.identity(String.class), 1, OF_ITEM.parameterList()));
        return MethodHandles.foldArguments(rest, inTurn(fields.subList(0, half)));
    }

    private static Field field(int column, String name, MethodHandle getter, @Nullable Dims dims, Schema declared) {
        Class<?> java = getter.type().returnType();
        DType element = JavaValues.element(name, java);
        if (java.isArray() && dims == null && !declared.has(name)) {
            throw new PipelineException("the array " + Messages.quote(name)
                    + " needs a shape; annotate it with @Dims, or give the source a schema such as " + element
                    + "[256]");
        }
        Type type =
                declared.has(name) ? declared.type(name) : Type.of(element, dims == null ? new int[0] : dims.value());
        if ((type.element() != element && (type.element() != DType.U8 || java != byte[].class))
                || !(type.isScalar() || java.isArray())) {
            throw new PipelineException(Messages.quote(name) + " is a " + java.getSimpleName() + ", which is not "
                    + type + "; cast it in a map instead");
        }
        return new Field(column, name, type, getter);
    }

    Schema schema() {
        return schema;
    }

    /** Writes an item as the builder's current row, and gives null or what is wrong with it. */
    @Nullable
    String write(T item, BatchBuilder batch) {
        try {
            return (String) writer.invokeExact((Object) item, batch);
        } catch (Throwable thrown) {
            throw JavaValues.unchecked(thrown);
        }
    }

    private static @Nullable String writeScalar(Object value, Type type, ColumnBuilder column, int row) {
        switch (value) {
            case String text -> column.setString(row, text);
            case Instant time -> {
                column.setLong(row, Timestamps.of(time));
                return Timestamps.of(time) == Timestamps.MISSING
                        ? "is " + time + ", outside the years 1678 to 2261"
                        : null;
            }
            case Boolean flag -> column.setLong(row, flag ? 1 : 0);
            case Number number when type.element().isFloat() -> column.setDouble(row, number.doubleValue());
            default -> column.setLong(row, ((Number) value).longValue());
        }
        return null;
    }

    private static @Nullable String writeArray(Object array, Type type, ColumnBuilder column, int row) {
        int length = Array.getLength(array);
        if (length != type.size()) {
            return "has " + Messages.count(length, "element") + ", but " + type + " needs " + type.size();
        }
        if (array instanceof boolean[] flags) {
            for (int i = 0; i < length; i++) {
                column.setLong((long) row * length + i, flags[i] ? 1 : 0);
            }
        } else {
            MemorySegment.copy(array, 0, column.data(), JavaValues.layout(type.element()), row * type.bytes(), length);
        }
        return null;
    }

    private static @Nullable String writeMissing(Type type, ColumnBuilder column, int row) {
        return column.setMissing((long) row * type.size(), type.size())
                ? null
                : "is null, which " + type + " cannot hold";
    }
}
