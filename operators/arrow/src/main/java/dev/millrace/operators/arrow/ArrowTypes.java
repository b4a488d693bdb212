package dev.millrace.operators.arrow;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Arrow's types as Millrace's, and back. */
final class ArrowTypes {
    private static final String EXTENSION_NAME = "ARROW:extension:name";
    private static final String EXTENSION_METADATA = "ARROW:extension:metadata";
    private static final String TENSOR = "arrow.fixed_shape_tensor";

    private ArrowTypes() {}

    static Type toType(Field field) throws IOException {
        if (!(field.getType() instanceof ArrowType.FixedSizeList list)) {
            return Type.of(toElement(field));
        }
        Type entry = toType(field.getChildren().getFirst());
        Shape shape = entry.shape().splice(0, 0, list.getListSize());
        if (!TENSOR.equals(field.getMetadata().get(EXTENSION_NAME))) {
            return entry.with(shape);
        }
        String metadata = field.getMetadata().getOrDefault(EXTENSION_METADATA, "");
        Shape declared = Shape.of(integers(metadata, "shape"));
        int[] permutation = integers(metadata, "permutation");
        if (declared.size() != shape.size()
                || !Arrays.equals(
                        permutation, IntStream.range(0, permutation.length).toArray())) {
            throw new IOException("the tensor " + Messages.quote(field.getName())
                    + " is permuted, or its shape does not match its length; save it in row-major order");
        }
        return entry.with(declared);
    }

    private static int[] integers(String json, String key) {
        Matcher list = Pattern.compile("\"" + key + "\"\\s*+:\\s*+\\[([^]]*+)]").matcher(json);
        return list.find()
                ? Pattern.compile("\\d{1,9}")
                        .matcher(requireNonNull(list.group(1)))
                        .results()
                        .mapToInt(match -> Integer.parseInt(match.group()))
                        .toArray()
                : new int[0];
    }

    private static DType toElement(Field field) throws IOException {
        return switch (field.getType()) {
            case ArrowType.Bool _ -> DType.BOOL;
            case ArrowType.Int integer when integer.getIsSigned() -> DType.parse("i" + integer.getBitWidth());
            case ArrowType.Int integer ->
                integer.getBitWidth() == 8 ? DType.U8 : integer.getBitWidth() == 16 ? DType.I32 : DType.I64;
            case ArrowType.FloatingPoint real ->
                switch (real.getPrecision()) {
                    case HALF -> DType.F16;
                    case SINGLE -> DType.F32;
                    case DOUBLE -> DType.F64;
                };
            case ArrowType.Utf8 _, ArrowType.LargeUtf8 _, ArrowType.Utf8View _ -> DType.STRING;
            case ArrowType.Timestamp _, ArrowType.Date _ -> DType.TIMESTAMP;
            default ->
                throw new IOException(
                        "the column " + Messages.quote(field.getName()) + " has Arrow's type " + field.getType()
                                + "; a column holds bools, numbers, strings or times, or fixed-size lists of numbers");
        };
    }

    /** The nanoseconds in the unit of a time, and 1 for anything else. */
    static long scale(ArrowType type) {
        return switch (type) {
            case ArrowType.Date date ->
                date.getUnit() == DateUnit.DAY ? 86_400 * Timestamps.NANOS_PER_SECOND : 1_000_000;
            case ArrowType.Timestamp time ->
                switch (time.getUnit()) {
                    case SECOND -> Timestamps.NANOS_PER_SECOND;
                    case MILLISECOND -> 1_000_000;
                    case MICROSECOND -> 1_000;
                    case NANOSECOND -> 1;
                };
            default -> 1;
        };
    }

    static Field toField(String name, Type type) {
        ArrowType element = switch (type.element()) {
            case BOOL -> ArrowType.Bool.INSTANCE;
            case I8, U8, I16, I32, I64 ->
                new ArrowType.Int(type.element().bytes() * Byte.SIZE, type.element() != DType.U8);
            case F16 -> new ArrowType.FloatingPoint(FloatingPointPrecision.HALF);
            case F32 -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
            case F64 -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
            case STRING -> ArrowType.Utf8.INSTANCE;
            case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.NANOSECOND, "UTC");
        };
        if (type.isScalar()) {
            return Field.nullable(name, element);
        }
        Map<String, String> metadata =
                Map.of(EXTENSION_NAME, TENSOR, EXTENSION_METADATA, "{\"shape\":" + type.shape() + "}");
        return new Field(
                name,
                new FieldType(true, new ArrowType.FixedSizeList(type.size()), null, new TreeMap<>(metadata)),
                List.of(Field.nullable("item", element)));
    }
}
