package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Recipe;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.state.Keys;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Adds columns that are computed over each key's last rows, in order of arrival. */
public record RollingRecipe(Options options, List<Computed> entries) implements Recipe {
    @Override
    public String kind() {
        return "rolling";
    }

    @Override
    public List<Step> steps(List<Schema> inputs, Map<String, Tensor> constants) {
        Schema input = inputs.getFirst();
        options.allow("rows", "over", "by", "expire", "compute");
        List<String> keys = options.names("by");
        Keys.check(input, keys);
        Aggregates aggregates = new Aggregates(entries, input, constants, true);
        boolean needsExtent =
                aggregates.measures.all().anyMatch(measure -> measure.method().isWindowed());
        if (entries.isEmpty() || (needsExtent && !options.has("rows") && !options.has("over"))) {
            throw new PipelineException(
                    entries.isEmpty()
                            ? "needs something to 'compute'"
                            : "needs 'rows': how many of a key's last rows to look at, or all; or else 'over', a duration");
        }
        if (options.has("over")) {
            options.oneOf("rows", "over");
            input.requireTime("'over'");
        }
        boolean all = options.text("rows", "all").equals("all");
        if (!all && options.integer("rows") < 1) {
            throw new PipelineException("'rows' must be at least 1");
        }
        if (options.has("expire")) {
            input.requireTime("'expire'");
        }
        Set<String> columns = new LinkedHashSet<>(input.visible().names());
        entries.forEach(entry -> columns.add(entry.column()));
        return List.of(
                aggregates.before(),
                new RollingStep(
                        aggregates,
                        keys,
                        all ? 0 : options.integer("rows"),
                        options.has("over") ? options.positiveNanos("over") : 0,
                        options.has("expire") ? options.positiveNanos("expire") : 0),
                aggregates.after(),
                new RowStep.Select(List.copyOf(columns)));
    }
}
