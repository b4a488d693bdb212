package dev.millrace.operators.onnx.lowering;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import dev.millrace.operators.onnx.file.Tensors;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The operators whose results are known before the run. */
final class Literals {
    private static final int LONGEST_RANGE = 1 << 24;

    private Literals() {}

    static List<Node> constant(Operation op) {
        AttributeProto value = Stream.of("value", "value_float", "value_floats", "value_int", "value_ints")
                .flatMap(name -> op.attribute(name).stream())
                .findFirst()
                .orElseThrow(() -> new PipelineException("strings and sparse tensors are not covered"));
        TensorProto.Builder floats = TensorProto.newBuilder().setDataType(TensorProto.DataType.FLOAT_VALUE);
        TensorProto.Builder integers = TensorProto.newBuilder().setDataType(TensorProto.DataType.INT64_VALUE);
        TensorProto tensor = switch (value.getName()) {
            case "value_float" -> floats.addFloatData(value.getF()).build();
            case "value_floats" ->
                floats.addDims(value.getFloatsCount())
                        .addAllFloatData(value.getFloatsList())
                        .build();
            case "value_int" -> integers.addInt64Data(value.getI()).build();
            case "value_ints" ->
                integers.addDims(value.getIntsCount())
                        .addAllInt64Data(value.getIntsList())
                        .build();
            default -> value.getT();
        };
        return Tensors.read(tensor).stream().map(Node::constant).toList();
    }

    static List<Node> filled(Operation op) {
        int[] dims = op.integers(0);
        Node value = op.attribute("value")
                .flatMap(given -> Tensors.read(given.getT()))
                .map(given -> Node.constant(given.reshape(Shape.SCALAR)))
                .orElse(Node.ofDouble(DType.F32, 0));
        return IntStream.of(dims).anyMatch(length -> length == 0)
                ? List.of()
                : List.of(Views.broadcast(value, Shape.of(dims)));
    }

    static List<Node> shape(Operation op) {
        Shape shape = op.input(0).shape();
        IntUnaryOperator position = axis -> Math.clamp(axis < 0 ? axis + shape.rank() : axis, 0, shape.rank());
        long[] lengths = IntStream.range(
                        position.applyAsInt(op.integer("start", 0)),
                        position.applyAsInt(op.integer("end", shape.rank())))
                .mapToLong(shape::dim)
                .toArray();
        return lengths.length == 0 ? List.of() : List.of(Constants.vector(lengths));
    }

    static List<Node> range(Operation op) {
        double count = Math.ceil((op.constant(1).getDouble(0) - op.constant(0).getDouble(0))
                / op.constant(2).getDouble(0));
        Operation.require(count <= LONGEST_RANGE, "a range has at most 2^24 entries");
        DType type = op.input(0).element();
        return count < 1
                ? List.of()
                : List.of(op.formula(
                                "x + y * z",
                                op.input(0),
                                op.input(2),
                                Node.range((int) count, 1).cast(type))
                        .cast(type));
    }
}
