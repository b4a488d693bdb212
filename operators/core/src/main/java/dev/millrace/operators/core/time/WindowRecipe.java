package dev.millrace.operators.core.time;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Recipe;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.state.Keys;
import dev.millrace.operators.core.aggregate.Aggregates;
import dev.millrace.operators.core.aggregate.Computed;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Aggregates each key's rows over tumbling, hopping or session windows of event time. */
public record WindowRecipe(Options options, List<Computed> entries) implements Recipe {
    @Override
    public String kind() {
        return "window";
    }

    @Override
    public List<Step> steps(List<Schema> inputs, Map<String, Tensor> constants) {
        options.allow("tumble", "hop", "session", "offset", "by", "compute");
        Schema input = inputs.getFirst().requireTime("a window");
        List<String> keys = options.names("by");
        Keys.check(input, keys);
        List<String> columns = Stream.of(
                        Stream.of(WindowStep.START, WindowStep.END),
                        keys.stream(),
                        entries.stream().map(Computed::column))
                .flatMap(names -> names)
                .toList();
        Set<String> seen = new HashSet<>();
        columns.stream().filter(name -> !seen.add(name)).findFirst().ifPresent(name -> {
            throw new PipelineException(
                    "the result would have two columns named " + Messages.quote(name) + "; rename one");
        });
        Aggregates aggregates = new Aggregates(entries, input, constants, false);
        String shape = options.oneOf("tumble", "hop", "session");
        if (shape.equals("session") && options.has("offset")) {
            throw new PipelineException("a session starts at its first row, so it takes no 'offset'");
        }
        WindowStep window = shape.equals("session")
                ? new WindowStep(aggregates, keys, null, options.positiveNanos(shape))
                : new WindowStep(aggregates, keys, hops(), 0);
        return List.of(aggregates.before(), window, aggregates.after(), new RowStep.Select(columns));
    }

    private Hops hops() {
        long offsetNs = options.has("offset") ? options.nanos("offset") : 0;
        if (options.has("tumble")) {
            return new Hops(options.positiveNanos("tumble"), options.positiveNanos("tumble"), offsetNs);
        }
        Options hop = options.nested("hop");
        hop.allow("size", "every");
        Hops hops = new Hops(hop.positiveNanos("size"), hop.positiveNanos("every"), offsetNs);
        if (hops.sizeNs() / hops.everyNs() > Hops.MOST_WINDOWS_PER_ROW) {
            throw new PipelineException("a row may lie in at most "
                    + Messages.count(Hops.MOST_WINDOWS_PER_ROW, "window") + "; raise 'every', or lower 'size'");
        }
        return hops;
    }
}
