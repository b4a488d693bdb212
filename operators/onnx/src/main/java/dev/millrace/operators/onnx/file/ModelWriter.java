package dev.millrace.operators.onnx.file;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorShapeProto;
import ai.onnx.proto.OnnxMl.TypeProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import com.google.protobuf.ByteString;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Writes a small ONNX model, so that a test or a demonstration needs no trained file. Methods that add a value give
 * its name.
 */
public final class ModelWriter {
    private final GraphProto.Builder graph = GraphProto.newBuilder().setName("model");
    private final int opset;

    public ModelWriter(int opset) {
        this.opset = opset;
    }

    /** Declares an input. An axis is a length, or the name of an open one. */
    public String input(String name, DType type, Object... axes) {
        TensorShapeProto.Builder shape =
                declare(graph.addInputBuilder(), name, type).getShapeBuilder();
        for (Object axis : axes) {
            if (axis instanceof Integer length) {
                shape.addDimBuilder().setDimValue(length);
            } else {
                shape.addDimBuilder().setDimParam(axis.toString());
            }
        }
        return name;
    }

    /** Makes a value an output, whose shape is left open. */
    public ModelWriter output(String name, DType type, String value) {
        graph.addNodeBuilder().setOpType("Identity").addInput(value).addOutput(name);
        declare(graph.addOutputBuilder(), name, type);
        return this;
    }

    private static TypeProto.Tensor.Builder declare(ValueInfoProto.Builder value, String name, DType type) {
        return value.setName(name).getTypeBuilder().getTensorTypeBuilder().setElemType(Tensors.code(type));
    }

    public String constant(Tensor value) {
        String name = "c" + graph.getInitializerCount();
        graph.addInitializer(encode(value).setName(name));
        return name;
    }

    public String scalar(float value) {
        return constant(Tensor.ofDoubles(Type.of(DType.F32), _ -> value));
    }

    /** A vector of i64, as operators take for shapes and axes. */
    public String list(int... values) {
        return constant(Tensor.ofLongs(Type.of(DType.I64, values.length), i -> values[i]));
    }

    public String node(String operator, String... inputs) {
        return node(operator, Map.of(), inputs);
    }

    public String node(String operator, Map<String, ?> attributes, String... inputs) {
        return node(operator, attributes, 1, inputs).getFirst();
    }

    /** Adds an operator with several outputs. An attribute is an integer, a float, an int array, a tensor or text. */
    public List<String> node(String operator, Map<String, ?> attributes, int outputs, String... inputs) {
        List<String> names = IntStream.range(0, outputs)
                .mapToObj(i -> "v" + graph.getNodeCount() + "_" + i)
                .toList();
        NodeProto.Builder node = graph.addNodeBuilder()
                .setOpType(operator)
                .addAllInput(List.of(inputs))
                .addAllOutput(names);
        attributes.forEach((name, value) ->
                node.addAttribute(attribute(requireNonNull(value)).setName(name)));
        return names;
    }

    private static AttributeProto.Builder attribute(Object value) {
        AttributeProto.Builder attribute = AttributeProto.newBuilder();
        return switch (value) {
            case Integer whole ->
                attribute.setType(AttributeProto.AttributeType.INT).setI(whole);
            case Float number ->
                attribute.setType(AttributeProto.AttributeType.FLOAT).setF(number);
            case int[] list ->
                attribute
                        .setType(AttributeProto.AttributeType.INTS)
                        .addAllInts(IntStream.of(list).asLongStream().boxed().toList());
            case Tensor tensor ->
                attribute.setType(AttributeProto.AttributeType.TENSOR).setT(encode(tensor));
            default ->
                attribute.setType(AttributeProto.AttributeType.STRING).setS(ByteString.copyFromUtf8(value.toString()));
        };
    }

    private static TensorProto.Builder encode(Tensor value) {
        return TensorProto.newBuilder()
                .setDataType(Tensors.code(value.type().element()))
                .addAllDims(IntStream.of(value.type().shape().dims())
                        .asLongStream()
                        .boxed()
                        .toList())
                .setRawData(ByteString.copyFrom(value.data().toArray(JAVA_BYTE)));
    }

    public byte[] toBytes() {
        return ModelProto.newBuilder()
                .setIrVersion(8)
                .addOpsetImport(OperatorSetIdProto.newBuilder().setVersion(opset))
                .setGraph(graph)
                .build()
                .toByteArray();
    }

    public Path write(Path file) {
        try {
            return Files.write(file, toBytes());
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
    }
}
