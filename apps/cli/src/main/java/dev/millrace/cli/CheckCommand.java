package dev.millrace.cli;

import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.engine.data.Units;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.graph.Vertex;
import dev.millrace.engine.model.ModelStep;
import dev.millrace.operators.onnx.Onnx;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "check", description = "Validates a pipeline without running it, or describes an .onnx model.")
final class CheckCommand implements Runnable {
    @Mixin
    PipelineOptions options = new PipelineOptions();

    @Override
    public void run() {
        if (options.file.toString().endsWith(".onnx")) {
            System.out.print(Onnx.load(options.file).describe());
            return;
        }
        try (Millrace engine = options.startEngine()) {
            Pipeline pipeline = options.load();
            long bound = engine.explain(pipeline).memoryBound();
            System.out.println(pipeline.name() + " is valid: "
                    + Messages.count(pipeline.graph().vertices().size(), "step") + ", in at most "
                    + Units.formatSize(bound) + " apart from state");
            for (Vertex vertex : pipeline.graph().vertices()) {
                if (vertex.step() instanceof ModelStep model) {
                    System.out.println(vertex.label().name() + ": " + model.runtime());
                }
            }
        }
    }
}
