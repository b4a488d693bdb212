package dev.millrace.cli;

import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.scheduler.Explanation;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "explain", description = "Prints the plan: chains, devices, reasons, cost and the memory bound.")
final class ExplainCommand implements Runnable {
    enum Layout {
        TEXT,
        JSON,
        DOT,
        MERMAID
    }

    @Mixin
    PipelineOptions options = new PipelineOptions();

    @Option(names = "--format", paramLabel = "FORMAT", description = "text, json, dot or mermaid.")
    Layout layout = Layout.TEXT;

    @Option(names = "--kernels", description = "Adds the generated code to the text.")
    boolean kernels;

    @Option(names = "--analyze", description = "Runs the pipeline, outputs and all, and adds the measured cost.")
    boolean analyze;

    @Override
    public void run() {
        if (kernels && layout != Layout.TEXT) {
            throw new PipelineException("--kernels goes with the text format only");
        }
        try (Millrace engine = options.startEngine()) {
            Pipeline pipeline = options.load();
            Explanation plan = analyze ? RunCommand.supervise(engine, pipeline).explain() : engine.explain(pipeline);
            System.out.print(
                    switch (layout) {
                        case TEXT -> plan + (kernels ? "\n" + plan.kernels() : "");
                        case JSON -> plan.toJson();
                        case DOT -> plan.toDot();
                        case MERMAID -> plan.toMermaid();
                    });
        }
    }
}
