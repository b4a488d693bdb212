package dev.millrace.scheduler;

import dev.millrace.engine.device.Unit;
import dev.millrace.engine.graph.LinkStep;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.plan.Stage;
import java.util.List;

/**
 * What a drawing needs of a stage, as plain data that can come from another process.
 *
 * @param device what its lanes have in common; empty if it has none
 * @param reads the stages that it reads, by position
 */
public record StageOutline(
        String title,
        List<String> steps,
        Kind kind,
        String device,
        List<String> lanes,
        String reason,
        List<Integer> reads) {
    public enum Kind {
        SOURCE,
        SINK,
        LINK,
        KERNEL,
        STATELESS,
        STATEFUL
    }

    /** The host is empty unless the pipeline is spread over several. */
    static StageOutline of(Stage stage, String host) {
        String prefix = host.isEmpty() ? "" : host + "/";
        List<String> lanes =
                Unit.namesOf(stage.lanes()).stream().map(prefix::concat).toList();
        String device = stage.isOffloaded() && lanes.size() == 1
                ? lanes.getFirst()
                : prefix + stage.device().type();
        return new StageOutline(
                stage.title(),
                stage.steps().stream()
                        .map(vertex -> vertex.label().name())
                        .distinct()
                        .toList(),
                kindOf(stage),
                lanes.isEmpty() ? "" : device,
                lanes,
                stage.reason(),
                stage.inputs().stream().map(Stage.Edge::from).toList());
    }

    private static Kind kindOf(Stage stage) {
        return switch (stage.step()) {
            case SourceStep _ -> Kind.SOURCE;
            case SinkStep _ -> Kind.SINK;
            case LinkStep _ -> Kind.LINK;
            case RowStep _ -> Kind.KERNEL;
            default -> stage.isStateless() ? Kind.STATELESS : Kind.STATEFUL;
        };
    }

    StageOutline reading(List<Integer> positions) {
        return new StageOutline(title, steps, kind, device, lanes, reason, positions);
    }
}
