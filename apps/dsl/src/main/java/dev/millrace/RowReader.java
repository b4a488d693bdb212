package dev.millrace;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Elements;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.error.PipelineException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes Java objects of rows: a record from the columns that its components name, or anything else from the only one. */
final class RowReader<T> {
    private static final MethodType OF_ROW = MethodType.methodType(Object.class, Batch.class, int.class);
    private static final Handles MAKERS = new Handles();

    private final Class<T> type;
    private final List<String> columns;
    private final MethodHandle maker;

    RowReader(Class<T> type, Schema schema) {
        this.type = type;
        columns = type.isRecord()
                ? Stream.of(requireNonNull(type.getRecordComponents()))
                        .map(RecordComponent::getName)
                        .toList()
                : schema.visible().names();
        if (!type.isRecord() && columns.size() != 1) {
            throw new PipelineException("a " + type.getSimpleName() + " holds one column, but the stream has " + schema
                    + "; select one, or use a record");
        }
        maker = MAKERS.get(
                type,
                schema,
                () -> (type.isRecord() ? constructor(schema) : getter(schema, columns.getFirst(), type))
                        .asType(OF_ROW));
    }

    /** The columns that it reads. */
    List<String> columns() {
        return columns;
    }

    T read(Batch batch, int row) {
        try {
            return type.cast((Object) maker.invokeExact(batch, row));
        } catch (Throwable thrown) {
            throw JavaValues.unchecked(thrown);
        }
    }

    /** One handle from the batch to the record, so that no component is boxed on the way. */
    private MethodHandle constructor(Schema schema) throws ReflectiveOperationException {
        Class<?>[] components = Stream.of(requireNonNull(type.getRecordComponents()))
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new);
        Constructor<T> canonical = type.getDeclaredConstructor(components);
        canonical.setAccessible(true);
        MethodHandle handle = MethodHandles.dropArguments(
                MethodHandles.lookup().unreflectConstructor(canonical), components.length, Batch.class, int.class);
        for (int i = components.length - 1; i >= 0; i--) {
            handle = MethodHandles.foldArguments(handle, i, getter(schema, columns.get(i), components[i]));
        }
        return handle;
    }

    private static MethodHandle getter(Schema schema, String name, Class<?> target)
            throws ReflectiveOperationException {
        JavaValues.checkReadable(name, schema.type(name), target);
        Class<?> primitive = MethodType.methodType(target).unwrap().returnType();
        DType element = JavaValues.element(name, target);
        Class<?> carrier = JavaValues.carrier(primitive, element);
        MethodHandle bound = MethodHandles.lookup()
                .bind(
                        new Getter(
                                schema.indexOf(name),
                                schema.type(name).element(),
                                schema.type(name).size(),
                                element),
                        target.isArray() ? "array" : carrier.getSimpleName().toLowerCase(Locale.ROOT) + "Value",
                        OF_ROW.changeReturnType(carrier));
        return MethodHandles.explicitCastArguments(bound, OF_ROW.changeReturnType(primitive))
                .asType(OF_ROW.changeReturnType(target));
    }

    /** Reads one column. The JIT compiler takes the components of a record that a handle is bound to as constants. */
    record Getter(int column, DType from, int size, DType to) {
        long longValue(Batch batch, int row) {
            return Elements.getLong(batch.column(column).data(), from, row);
        }

        double doubleValue(Batch batch, int row) {
            return JavaValues.toDouble(batch.column(column).data(), from, row);
        }

        Object array(Batch batch, int row) {
            return JavaValues.toArray(batch.column(column).data(), from, (long) row * size, size, to);
        }

        @Nullable
        Object objectValue(Batch batch, int row) {
            if (to == DType.STRING) {
                return batch.column(column).getString(row);
            }
            long time = longValue(batch, row);
            return time == Timestamps.MISSING ? null : Timestamps.toInstant(time);
        }
    }
}
