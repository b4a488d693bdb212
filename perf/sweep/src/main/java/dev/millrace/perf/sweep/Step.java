package dev.millrace.perf.sweep;

import static java.time.Duration.ofNanos;

import dev.millrace.Flow;
import dev.millrace.Frames;
import dev.millrace.Join;
import dev.millrace.Lookup;
import dev.millrace.Pipeline;
import dev.millrace.Resampling;
import dev.millrace.Rolling;
import dev.millrace.Windows;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A step in the DSL, which is given its input and a way to read that again, and ends with a column {@code y}. */
record Step(String name, boolean takesTensors, BiFunction<Flow, Supplier<Flow>, Flow> flow) {
    record Value(double value) {}

    record Result(double y) {}

    record Weight(long level, double weight) {}

    static final List<Weight> WEIGHTS = StepLoops.weights().entrySet().stream()
            .map(entry -> new Weight(entry.getKey(), entry.getValue()))
            .toList();

    static final List<Step> ALL = List.of(
            of("map", flow -> flow.map("y", "value * 2 + 1")),
            of("filter", flow -> flow.filter("value > 49").map("y", "value")),
            of(
                    "limit, throttle",
                    flow -> flow.limit(Long.MAX_VALUE).throttle(1e12).map("y", "value")),
            of(
                    "zip",
                    flow -> flow.select("value")
                            .zip(flow.map("other", "value + 1").select("other"))
                            .map("y", "value * other")),
            of("merge", flow -> flow.merge(flow.map("value", "value + value")).map("y", "value")),
            of(
                    "map of records",
                    flow -> flow.map("value", "f64(value)")
                            .map(Value.class, Result.class, row -> new Result(Math.log1p(row.value())))),
            of(
                    "frame",
                    flow -> flow.frame(Frames.of("value", StepLoops.ROWS).by("key"))
                            .map("y", "max(value)")),
            of("explode", flow -> flow.map("y", "stack([value, value * value])").explode("y")),
            of(
                    "resample",
                    flow -> flow.resample(Resampling.of("value", 1, 2).by("key"))
                            .map("y", "value")),
            of(
                    "lookup",
                    flow -> flow.map("level", "i64(value)")
                            .lookup(Lookup.in(WEIGHTS, Weight.class).by("level"))
                            .map("y", "value * weight")),
            // Only the last row is sure to pass, so the rows are numbered first.
            of(
                    "latest",
                    flow -> flow.rolling(Rolling.all().compute("n", "count()"))
                            .latest()
                            .window(Windows.tumble(Duration.ofDays(1)).compute("y", "max(n)"))),
            of("sort", flow -> flow.sortByTime().map("y", "value")),
            new Step(
                    "tumbling window",
                    true,
                    (flow, _) -> flow.window(Windows.tumble(ofNanos(StepLoops.WINDOW_NS))
                            .by("key")
                            .compute("y", "mean(value)"))),
            of(
                    "hopping window",
                    flow -> flow.window(Windows.hop(ofNanos(StepLoops.WINDOW_NS), ofNanos(StepLoops.WINDOW_NS / 5))
                            .by("key")
                            .compute("y", "mean(value)"))),
            of(
                    "session window",
                    flow -> flow.window(Windows.session(ofNanos(StepLoops.GAP_NS))
                                    .by("key")
                                    .compute("n", "count()"))
                            .map("y", "n * n")),
            new Step(
                    "rolling mean",
                    true,
                    (flow, _) ->
                            flow.rolling(Rolling.rows(StepLoops.ROWS).by("key").compute("y", "mean(value)"))),
            of("running sum", flow -> flow.rolling(Rolling.all().by("key").compute("y", "sum(value)"))),
            of("ewma", flow -> flow.rolling(Rolling.all().by("key").compute("y", "ewma(value, 0.1)"))),
            of(
                    "lag",
                    flow -> flow.rolling(Rolling.all().by("key").compute("before", "lag(value, 1, fill=0)"))
                            .map("y", "before * value")),
            of(
                    "keyed function",
                    flow -> flow.map("value", "f64(value)")
                            .process(List.of("key"), Value.class, Result.class, Result.class, (row, key) -> {
                                Result total = new Result(
                                        row.value() + key.state().map(Result::y).orElse(0.0));
                                key.update(total);
                                key.emit(total);
                            })),
            join("as-of join", Join.asOf(ofNanos(StepLoops.GAP_NS))),
            join("interval join", Join.between(ofNanos(-StepLoops.GAP_NS), Duration.ZERO)));

    private static Step of(String name, UnaryOperator<Flow> flow) {
        return new Step(name, false, (rows, _) -> flow.apply(rows));
    }

    private static Step join(String name, Join join) {
        return new Step(
                name,
                false,
                (flow, again) -> flow.join(again.get().select("key", "value"), join.by("key"))
                        .map("y", "value * value_right"));
    }

    /** Its results, each added up to one f64. */
    Flow over(Function<Pipeline, Flow> source) {
        Pipeline pipeline = Pipeline.named("sweep");
        return flow.apply(source.apply(pipeline), () -> source.apply(pipeline))
                .map("y", "sum(f64(y))")
                .select("y");
    }
}
