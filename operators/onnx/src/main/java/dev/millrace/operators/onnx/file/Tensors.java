package dev.millrace.operators.onnx.file;

import ai.onnx.proto.OnnxMl.TensorProto;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Turns the element types and tensors of ONNX into the engine's. */
public final class Tensors {
    private static final Map<Integer, DType> ELEMENTS = Map.of(
            TensorProto.DataType.BOOL_VALUE, DType.BOOL,
            TensorProto.DataType.INT8_VALUE, DType.I8,
            TensorProto.DataType.UINT8_VALUE, DType.U8,
            TensorProto.DataType.INT16_VALUE, DType.I16,
            TensorProto.DataType.INT32_VALUE, DType.I32,
            TensorProto.DataType.INT64_VALUE, DType.I64,
            TensorProto.DataType.FLOAT16_VALUE, DType.F16,
            TensorProto.DataType.FLOAT_VALUE, DType.F32,
            TensorProto.DataType.DOUBLE_VALUE, DType.F64);

    private Tensors() {}

    static Optional<DType> element(int code) {
        return Optional.ofNullable(ELEMENTS.get(code));
    }

    static int code(DType type) {
        return ELEMENTS.keySet().stream()
                .filter(code -> ELEMENTS.get(code) == type)
                .findFirst()
                .orElseThrow();
    }

    static String typeName(int code) {
        return element(code)
                .map(DType::toString)
                .or(() -> Optional.ofNullable(TensorProto.DataType.forNumber(code))
                        .map(type -> type.name().toLowerCase(Locale.ROOT)))
                .orElse("type " + code);
    }

    /** Throws for a type that the engine lacks. */
    public static DType type(int code) {
        return element(code)
                .orElseThrow(() -> new PipelineException("the element type " + typeName(code) + " is not covered"));
    }

    /** The tensor, unless it has no elements, which the engine's cannot express. */
    public static Optional<Tensor> read(TensorProto tensor) {
        if (tensor.getDimsList().contains(0L)) {
            return Optional.empty();
        }
        Type type = Type.of(
                type(tensor.getDataType()),
                tensor.getDimsList().stream()
                        .mapToInt(dim -> Math.clamp(dim, -1, Integer.MAX_VALUE))
                        .toArray());
        List<? extends Number> listed = switch (type.element()) {
            case F32 -> tensor.getFloatDataList();
            case F64 -> tensor.getDoubleDataList();
            case I64 -> tensor.getInt64DataList();
            default -> tensor.getInt32DataList();
        };
        if (tensor.hasRawData() ? tensor.getRawData().size() != type.bytes() : listed.size() != type.size()) {
            throw new PipelineException("the file is damaged: the data of " + Messages.quote(tensor.getName())
                    + " is not as long as " + type + " needs");
        }
        if (tensor.hasRawData()) {
            return Optional.of(Tensor.copyOf(
                    type, MemorySegment.ofArray(tensor.getRawData().toByteArray())));
        }
        return Optional.of(
                switch (type.element()) {
                    case F16 ->
                        Tensor.ofDoubles(
                                type, i -> Float.float16ToFloat(listed.get(i).shortValue()));
                    case F32, F64 -> Tensor.ofDoubles(type, i -> listed.get(i).doubleValue());
                    default -> Tensor.ofLongs(type, i -> listed.get(i).longValue());
                });
    }
}
