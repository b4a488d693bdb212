package dev.millrace.engine.plan;

import dev.millrace.engine.graph.Extent;
import dev.millrace.engine.graph.RejectSink;
import dev.millrace.engine.graph.SinkStep;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Everything that a run needs. Stages come after those that they read, and each has its entry in {@code flows}. */
public record Plan(
        String name,
        List<Stage> stages,
        List<Flowing> flows,
        @Nullable RejectSink rejects,
        Settings settings,
        List<String> notices) {
    /** The most memory in use at once, apart from state that grows with the data. */
    public long memoryBound() {
        return flows.stream().mapToLong(Flowing::memoryBytes).sum();
    }

    public boolean isFinite() {
        return stages.stream()
                .filter(stage -> stage.step() instanceof SinkStep)
                .allMatch(stage -> stage.last().extent() == Extent.FINITE);
    }
}
