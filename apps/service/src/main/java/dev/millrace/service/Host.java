package dev.millrace.service;

import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.engine.data.Units;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.graph.Vertex;
import dev.millrace.engine.plan.Plan;
import dev.millrace.operators.files.Root;
import dev.millrace.scheduler.Explanation;
import dev.millrace.service.ingest.Inputs;
import dev.millrace.yaml.PipelineFile;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What all the pipelines of one service share. */
record Host(
        Millrace engine,
        Root root,
        String memory,
        Duration checkpointEvery,
        MeterRegistry registry,
        Claims claims,
        Executor background,
        Consumer<String> onNotice) {
    /** Each source and sink takes a thread. */
    private static final int MOST_ENDS = 64;

    private static final int MOST_STEPS = 1000;

    /** A pipeline that has passed every check, with the engine that has its budget, and the names of its http inputs. */
    record Loaded(Pipeline pipeline, Millrace engine, Explanation explanation, List<String> inputs) {
        /** On a cluster, the part in this process, which has every source and sink. */
        Plan plan() {
            return explanation.plan();
        }
    }

    Pipeline read(String name, String yaml, Map<String, String> parameters) {
        Pipeline pipeline = PipelineFile.loadConfined(name, yaml, parameters, root);
        List<Vertex> steps = pipeline.graph().vertices();
        long ends = steps.stream()
                .map(Vertex::step)
                .filter(step -> step instanceof SourceStep || step instanceof SinkStep)
                .count();
        if (steps.size() > MOST_STEPS || ends > MOST_ENDS) {
            throw new PipelineException("a submitted pipeline has at most " + Messages.count(MOST_STEPS, "step")
                    + ", and " + MOST_ENDS + " that read or write");
        }
        return pipeline;
    }

    Loaded plan(Pipeline pipeline, @Nullable String ownMemory, Folder folder, Consumer<String> notices) {
        long mostBytes = Math.max(Units.size(memory), Runtime.getRuntime().maxMemory());
        if (ownMemory != null && Units.size(ownMemory) > mostBytes) {
            throw new PipelineException(
                    "a pipeline's memory budget is at most " + Units.formatSize(mostBytes) + " in this service");
        }
        if (pipeline.graph().rejects() == null) {
            pipeline.rejects(folder.rejects());
        }
        Millrace share = engine.share(Objects.requireNonNullElse(ownMemory, memory), notices);
        Explanation explanation = share.explain(pipeline);
        return new Loaded(pipeline, share, explanation, Inputs.namesIn(explanation.plan()));
    }
}
