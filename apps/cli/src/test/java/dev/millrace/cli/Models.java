package dev.millrace.cli;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Rows;
import dev.millrace.Sources;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.graph.Vertex;
import dev.millrace.engine.model.ModelStep;
import dev.millrace.operators.onnx.file.ModelWriter;
import java.util.List;
import java.util.stream.DoubleStream;
import reactor.core.publisher.Flux;

/** What the tests of models share. */
final class Models {
    private Models() {}

    static Flow read(Rows rows) {
        return Pipeline.named("test")
                .read(Sources.from(Flux.just(rows), Rows.class).schema(rows.schema()));
    }

    /** Runs a flow, and gives all elements of a column. */
    static double[] column(Millrace engine, Flow flow, String column) {
        return engine.flux(flow.map("wanted", "f64(" + column + ")").select("wanted"))
                .toStream()
                .flatMapToDouble(rows -> DoubleStream.of(rows.doubles("wanted")))
                .toArray();
    }

    /** What each stage of a model says of its runtime. */
    static List<String> runtimes(Flow flow) {
        return flow.pipeline().graph().vertices().stream()
                .map(Vertex::step)
                .filter(ModelStep.class::isInstance)
                .map(step -> ((ModelStep) step).runtime())
                .toList();
    }

    /** {@code y = x * [1, 2, 3]}, with a batch axis. */
    static ModelWriter scaling(int opset, Object batch) {
        ModelWriter model = new ModelWriter(opset);
        String x = model.input("x", DType.F32, batch, 3);
        return model.output("y", DType.F32, model.node("Mul", x, model.constant(Tensor.of(new float[] {1, 2, 3}))));
    }
}
