package dev.millrace.perf.onnxruntime;

import dev.millrace.engine.data.DType;
import dev.millrace.operators.onnx.file.ModelWriter;
import dev.millrace.perf.TensorCase;
import java.util.Map;

/** The chain cases as an ONNX graph from {@code x} to {@code result}. */
final class ChainModel {
    private static final Map<String, int[]> ALONG_ROW = Map.of("axes", new int[] {1});

    private ChainModel() {}

    /** With {@code byNorm}, the last three operators are replaced by a fused reduction and a scaling. */
    static byte[] of(TensorCase data, boolean byNorm) {
        ModelWriter model = new ModelWriter(17);
        String x = model.input("x", DType.F32, "rows", data.width);
        String y = model.node(
                "Clip",
                model.node("Mul", model.node("Sub", x, model.scalar(0.1f)), model.scalar(1.7f)),
                model.scalar(-3),
                model.scalar(3));
        String z = model.node(
                data.usesTanh() ? "Tanh" : "Relu",
                model.node("Add", model.node("Mul", model.node("Mul", y, y), model.scalar(0.5f)), y));
        String result = byNorm
                ? model.node(
                        "Mul", model.node("ReduceL2", ALONG_ROW, z), model.scalar((float) (1 / Math.sqrt(data.width))))
                : model.node("Sqrt", model.node("ReduceMean", ALONG_ROW, model.node("Mul", z, z)));
        return model.output("result", DType.F32, result).toBytes();
    }
}
