package dev.millrace;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Elements;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodType;
import java.time.Instant;
import java.util.Map;
import java.util.stream.IntStream;

/** How Java's types stand for a column's. */
final class JavaValues {
    private static final Map<Class<?>, DType> ELEMENTS = Map.of(
            boolean.class,
            DType.BOOL,
            byte.class,
            DType.I8,
            short.class,
            DType.I16,
            int.class,
            DType.I32,
            long.class,
            DType.I64,
            float.class,
            DType.F32,
            double.class,
            DType.F64,
            String.class,
            DType.STRING,
            Instant.class,
            DType.TIMESTAMP);

    private JavaValues() {}

    /** The element type of a primitive, a box, a string, an instant, or a flat array of primitives. */
    static DType element(String name, Class<?> type) {
        Class<?> single = type.isArray() && requireNonNull(type.componentType()).isPrimitive()
                ? requireNonNull(type.componentType())
                : MethodType.methodType(type).unwrap().returnType();
        DType element = ELEMENTS.get(single);
        if (element == null) {
            throw new PipelineException(Messages.quote(name) + " is a " + type.getSimpleName()
                    + ", but a column takes a primitive, a flat array of primitives, a String or an Instant");
        }
        return element;
    }

    /** The type in which a value moves between a column and Java without being boxed. */
    static Class<?> carrier(Class<?> type, DType element) {
        return !type.isPrimitive() ? Object.class : element.isFloat() ? double.class : long.class;
    }

    /** Refuses a Java type that would lose some of a column's values. A byte array takes u8 as raw bytes. */
    static void checkReadable(String name, Type column, Class<?> type) {
        DType from = column.element();
        DType to = element(name, type);
        boolean widens = from.isInteger()
                ? to == DType.F64
                        || (to == DType.F32 && from.bytes() <= 2)
                        || (to.isInteger() && to.bytes() > from.bytes())
                : from.isFloat() && to.isFloat() && to.bytes() > from.bytes();
        if (!(from == to || widens || (from == DType.U8 && type == byte[].class))
                || !(column.isScalar() || type.isArray())) {
            throw new PipelineException("the column " + Messages.quote(name) + " is " + column + ", which a "
                    + type.getSimpleName() + " cannot hold; cast the column, or change the Java type");
        }
    }

    static double toDouble(MemorySegment data, DType from, long index) {
        double value = Elements.getDouble(data, from, index);
        if (from == DType.I64 && (long) value != Elements.getLong(data, from, index)) {
            throw new RunException("a double cannot hold " + Elements.getLong(data, from, index)
                    + " exactly; read the column as a long, or cast it with f64()");
        }
        return value;
    }

    /** Copies elements into a new array, whose own are of the type {@code to}. */
    static Object toArray(MemorySegment data, DType from, long first, int count, DType to) {
        Object array = switch (to) {
            case BOOL -> new boolean[count];
            case I16 -> new short[count];
            case I32 -> new int[count];
            case I64 -> new long[count];
            case F32 -> new float[count];
            case F64 -> new double[count];
            default -> new byte[count];
        };
        if (array instanceof boolean[] flags) {
            IntStream.range(0, count).forEach(i -> flags[i] = Elements.getLong(data, from, first + i) != 0);
        } else if (from.bytes() == to.bytes() && from.isFloat() == to.isFloat()) {
            MemorySegment.copy(data, layout(to), first * from.bytes(), array, 0, count);
        } else {
            MemorySegment wide = Elements.onHeap((long) count * to.bytes());
            widen(data, from, first, count, to, wide);
            MemorySegment.copy(wide, layout(to), 0, array, 0, count);
        }
        return array;
    }

    /** How an array's elements lie in a column. */
    static ValueLayout layout(DType element) {
        return switch (element) {
            case I16 -> ValueLayout.JAVA_SHORT_UNALIGNED;
            case I32 -> ValueLayout.JAVA_INT_UNALIGNED;
            case I64 -> ValueLayout.JAVA_LONG_UNALIGNED;
            case F32 -> ValueLayout.JAVA_FLOAT_UNALIGNED;
            case F64 -> ValueLayout.JAVA_DOUBLE_UNALIGNED;
            default -> ValueLayout.JAVA_BYTE;
        };
    }

    private static void widen(MemorySegment data, DType from, long first, int count, DType to, MemorySegment target) {
        for (int i = 0; i < count; i++) {
            if (to.isFloat()) {
                Elements.setDouble(target, to, i, toDouble(data, from, first + i));
            } else {
                Elements.setLong(target, to, i, Elements.getLong(data, from, first + i));
            }
        }
    }

    /** Rethrows what a method handle threw, which can only be unchecked. */
    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException known ? known : new IllegalStateException(thrown);
    }

    static PipelineException inaccessible(Class<?> type, Exception cause) {
        return new PipelineException(
                "cannot reach the components of " + type.getName() + "; make the record public, or open its package",
                cause);
    }
}
