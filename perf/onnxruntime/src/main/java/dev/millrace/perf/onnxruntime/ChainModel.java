package dev.millrace.perf.onnxruntime;

import ai.onnx.proto.OnnxMl;
import dev.millrace.perf.TensorCase;
import java.util.List;

/** The chain cases as an ONNX graph from {@code x} to {@code result}. */
final class ChainModel {
    private static final int FLOAT = OnnxMl.TensorProto.DataType.FLOAT_VALUE;

    private final OnnxMl.GraphProto.Builder graph =
            OnnxMl.GraphProto.newBuilder().setName("chain");

    private ChainModel() {}

    /** With {@code byNorm}, the last three operators are replaced by a fused reduction and a scaling. */
    static byte[] of(TensorCase data, boolean byNorm) {
        ChainModel model = new ChainModel();
        String y = model.node(
                "Clip",
                model.node("Mul", model.node("Sub", "x", model.constant(0.1f)), model.constant(1.7f)),
                model.constant(-3),
                model.constant(3));
        String z = model.node(
                data.usesTanh() ? "Tanh" : "Relu",
                model.node("Add", model.node("Mul", model.node("Mul", y, y), model.constant(0.5f)), y));
        if (byNorm) {
            model.node("Mul", model.reduce("ReduceL2", z), model.constant((float) (1 / Math.sqrt(data.width))));
        } else {
            model.node("Sqrt", model.reduce("ReduceMean", model.node("Mul", z, z)));
        }
        model.lastNode().setOutput(0, "result");
        model.graph.addInput(rows("x", data.width)).addOutput(rows("result", 1));
        return OnnxMl.ModelProto.newBuilder()
                .setIrVersion(8)
                .addOpsetImport(OnnxMl.OperatorSetIdProto.newBuilder().setVersion(17))
                .setGraph(model.graph)
                .build()
                .toByteArray();
    }

    private String node(String operator, String... inputs) {
        String output = "v" + graph.getNodeCount();
        graph.addNodeBuilder().setOpType(operator).addAllInput(List.of(inputs)).addOutput(output);
        return output;
    }

    private String reduce(String operator, String input) {
        String output = node(operator, input);
        lastNode()
                .addAttributeBuilder()
                .setName("axes")
                .setType(OnnxMl.AttributeProto.AttributeType.INTS)
                .addInts(1);
        return output;
    }

    private OnnxMl.NodeProto.Builder lastNode() {
        return graph.getNodeBuilder(graph.getNodeCount() - 1);
    }

    private String constant(float value) {
        String name = "c" + graph.getInitializerCount();
        graph.addInitializerBuilder().setName(name).setDataType(FLOAT).addFloatData(value);
        return name;
    }

    private static OnnxMl.ValueInfoProto rows(String name, int width) {
        OnnxMl.ValueInfoProto.Builder value = OnnxMl.ValueInfoProto.newBuilder().setName(name);
        OnnxMl.TensorShapeProto.Builder shape =
                value.getTypeBuilder().getTensorTypeBuilder().setElemType(FLOAT).getShapeBuilder();
        shape.addDimBuilder().setDimParam("rows");
        shape.addDimBuilder().setDimValue(width);
        return value.build();
    }
}
