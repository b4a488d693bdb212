package dev.millrace.cli;

import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.engine.data.Units;
import dev.millrace.engine.error.Messages;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "check", description = "Validates a pipeline without running it.")
final class CheckCommand implements Runnable {
    @Mixin
    PipelineOptions options = new PipelineOptions();

    @Override
    public void run() {
        try (Millrace engine = options.startEngine()) {
            Pipeline pipeline = options.load();
            long bound = engine.explain(pipeline).memoryBound();
            System.out.println(pipeline.name() + " is valid: "
                    + Messages.count(pipeline.graph().vertices().size(), "step") + ", in at most "
                    + Units.formatSize(bound) + " apart from state");
        }
    }
}
