package dev.millrace.engine.data;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An immutable value on the heap: a constant, or one row's entry in a column. */
public final class Tensor {
    private static final int MOST_SHOWN = 8;

    private final Type type;
    private final MemorySegment data;

    private Tensor(Type type, MemorySegment data) {
        this.type = type;
        this.data = data;
    }

    /** Copies row-major values; with no shape, the result is a vector. */
    public static Tensor of(float[] values, int... shape) {
        return copyOf(
                Type.of(DType.F32, shape.length == 0 ? new int[] {values.length} : shape),
                MemorySegment.ofArray(values));
    }

    /** Copies row-major values; with no shape, the result is a vector. */
    public static Tensor of(double[] values, int... shape) {
        return copyOf(
                Type.of(DType.F64, shape.length == 0 ? new int[] {values.length} : shape),
                MemorySegment.ofArray(values));
    }

    public static Tensor of(String text) {
        return new Tensor(Type.of(DType.STRING), MemorySegment.ofArray(text.getBytes(UTF_8)));
    }

    /** Copies row-major elements in native byte order, or the UTF-8 bytes of a string. */
    public static Tensor copyOf(Type type, MemorySegment elements) {
        if (type.element() != DType.STRING && elements.byteSize() != type.bytes()) {
            throw new PipelineException(type + " needs " + type.size() + " values, not "
                    + elements.byteSize() / type.element().bytes());
        }
        return new Tensor(type, Elements.onHeap(elements.byteSize()).copyFrom(elements));
    }

    public static Tensor ofDoubles(Type type, IntToDoubleFunction values) {
        MemorySegment data = Elements.onHeap(type.bytes());
        for (int i = 0; i < type.size(); i++) {
            Elements.setDouble(data, type.element(), i, values.applyAsDouble(i));
        }
        return new Tensor(type, data);
    }

    public static Tensor ofLongs(Type type, IntToLongFunction values) {
        MemorySegment data = Elements.onHeap(type.bytes());
        for (int i = 0; i < type.size(); i++) {
            Elements.setLong(data, type.element(), i, values.applyAsLong(i));
        }
        return new Tensor(type, data);
    }

    public Type type() {
        return type;
    }

    /** A read-only view of the bytes. */
    public MemorySegment data() {
        return data.asReadOnly();
    }

    /** The element at a row-major index. */
    public double getDouble(int index) {
        return Elements.getDouble(data, type.element(), index);
    }

    /** The element at a row-major index, for any type but floats and strings. */
    public long getLong(int index) {
        return Elements.getLong(data, type.element(), index);
    }

    public String text() {
        return new String(data.toArray(JAVA_BYTE), UTF_8);
    }

    /** A tensor whose element {@code i} is this one's element {@code source(i)}. */
    public Tensor pick(Shape shape, IntUnaryOperator source) {
        return type.element().isFloat()
                ? ofDoubles(type.with(shape), i -> getDouble(source.applyAsInt(i)))
                : ofLongs(type.with(shape), i -> getLong(source.applyAsInt(i)));
    }

    public Tensor reshape(Shape shape) {
        if (shape.size() != type.size()) {
            throw new PipelineException("cannot reshape " + type + " to " + shape);
        }
        return new Tensor(type.with(shape), data);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Tensor tensor && type.equals(tensor.type) && data.mismatch(tensor.data) < 0;
    }

    @Override
    public int hashCode() {
        return 31 * type.hashCode()
                + Arrays.hashCode(
                        data.asSlice(0, Math.min(data.byteSize(), 256)).toArray(JAVA_BYTE));
    }

    @Override
    public String toString() {
        String shown = IntStream.range(0, Math.min(type.size(), MOST_SHOWN))
                .mapToObj(this::format)
                .collect(Collectors.joining(", "));
        return type.isScalar() ? shown : "[" + shown + (type.size() > MOST_SHOWN ? ", ...]" : "]");
    }

    private String format(int index) {
        return switch (type.element()) {
            case STRING -> Messages.quote(text());
            case TIMESTAMP ->
                getLong(index) == Timestamps.MISSING
                        ? "no time"
                        : Timestamps.toInstant(getLong(index)).toString();
            case BOOL -> String.valueOf(getLong(index) != 0);
            case F16, F32 -> String.valueOf((float) getDouble(index));
            case F64 -> String.valueOf(getDouble(index));
            case I8, U8, I16, I32, I64 -> String.valueOf(getLong(index));
        };
    }
}
