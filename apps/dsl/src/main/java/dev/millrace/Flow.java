package dev.millrace;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.graph.DeviceName;
import dev.millrace.engine.graph.Recipe;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.Vertex;
import dev.millrace.operators.core.Explode;
import dev.millrace.operators.core.Latest;
import dev.millrace.operators.core.Limit;
import dev.millrace.operators.core.Merge;
import dev.millrace.operators.core.Throttle;
import dev.millrace.operators.core.Zip;
import dev.millrace.operators.core.time.EventTime;
import dev.millrace.operators.core.time.JoinRecipe;
import dev.millrace.operators.core.time.Sort;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows that leave one step. Each method adds a step that reads them; calling several makes branches. */
public final class Flow {
    private final Pipeline pipeline;

    /** The first and the last of the vertices that carry the step out. */
    private final int first;

    private final int last;

    /** The vertex whose rows these are, which after a write is the one before. */
    private final int position;

    Flow(Pipeline pipeline, int first, int last, int position) {
        this.last = last;
        this.first = first;
        this.pipeline = pipeline;
        this.position = position;
    }

    public Pipeline pipeline() {
        return pipeline;
    }

    int position() {
        return position;
    }

    public Schema schema() {
        return fullSchema().visible();
    }

    /** The rate in the header of the WAV files that these rows come from, in Hz. */
    public int headerRate() {
        double[] rates = pipeline.sourcesOf(position).stream()
                .flatMapToDouble(source -> source.sampleRate().stream())
                .distinct()
                .toArray();
        if (rates.length != 1) {
            throw new PipelineException("the header's rate needs rows from WAV files of one rate; give the rate in Hz");
        }
        return (int) rates[0];
    }

    /** With the hidden columns. */
    Schema fullSchema() {
        return pipeline.vertex(position).schema();
    }

    /** Names the step that was just added, for errors and figures. */
    public Flow as(String id) {
        pipeline.change(last, vertex -> {
            pipeline.claim(id);
            return vertex;
        });
        return change(vertex -> vertex.named(id));
    }

    /** Demands a device, such as {@code cpu:1}, for the step that was just added. */
    public Flow on(String device) {
        return change(vertex -> vertex.on(DeviceName.parse(device)));
    }

    /** Keeps the step that was just added on the device of the step with this name. */
    public Flow colocate(String id) {
        return change(vertex -> vertex.with(id));
    }

    private Flow change(UnaryOperator<Vertex> change) {
        IntStream.rangeClosed(first, last).forEach(vertex -> pipeline.change(vertex, change));
        return this;
    }

    /** Adds the columns that a model computes, such as one from {@code Onnx.load}. */
    public Flow model(Recipe model) {
        return apply(model);
    }

    /** Adds a kind of step that another module brings. */
    public Flow apply(Recipe recipe, Flow... otherInputs) {
        List<Flow> inputs = with(otherInputs);
        pipeline.protect(recipe.madeFrom());
        return pipeline.addAll(
                recipe.kind(),
                () -> {
                    if (inputs.size() != recipe.inputs()) {
                        throw new PipelineException(recipe.kind() + " takes " + Messages.count(recipe.inputs(), "input")
                                + ", not " + inputs.size());
                    }
                    return pipeline.derive(
                            recipe, inputs.stream().map(Flow::fullSchema).toList());
                },
                inputs);
    }

    /** Adds a column, or replaces one in its place. */
    public Flow map(String column, Expr value) {
        return map(List.of(new RowStep.Entry(column, value, null)));
    }

    /** Adds or replaces a column by an expression in text, such as {@code "sqrt(mean(x * x))"}. */
    public Flow map(String column, String expression) {
        return then(
                "map",
                () -> new RowStep.Compute(
                        List.of(new RowStep.Entry(column, Expr.parse(expression), null)), pipeline.constants()));
    }

    /** Adds or replaces several columns in one step. A later entry sees an earlier one. */
    public Flow map(List<RowStep.Entry> entries) {
        return then("map", () -> new RowStep.Compute(List.copyOf(entries), pipeline.constants()));
    }

    /**
     * A step of your own, from one record to another, whose components name the columns. The function is called from
     * all lanes at once, so it must be thread-safe and must not block. If it throws, that row is a bad row.
     */
    public <I, O> Flow map(Class<I> input, Class<O> output, Function<? super I, ? extends O> function) {
        return then("map", () -> new RecordStep<>(input, output, function, fullSchema()));
    }

    /**
     * A step of your own over whole batches, which it gets as copies. It must give as many rows as it got, and is
     * called as {@link #map(Class, Class, Function)} is. If it throws, the run fails.
     */
    public Flow mapBatches(Schema output, UnaryOperator<Rows> function) {
        return then("map", () -> new BatchStep(output, function));
    }

    /** Keeps the rows in which a scalar bool holds. */
    public Flow filter(Expr condition) {
        return then("filter", () -> new RowStep.Filter(condition, pipeline.constants()));
    }

    public Flow filter(String condition) {
        return then("filter", () -> new RowStep.Filter(Expr.parse(condition), pipeline.constants()));
    }

    /** Keeps these columns, in this order. */
    public Flow select(String... columns) {
        return then("select", () -> new RowStep.Select(List.of(columns)));
    }

    /** Stacks consecutive values of a column into frames. The other columns come from each frame's last row. */
    public Flow frame(Frames frames) {
        return then("frame", frames::toStep);
    }

    /** Makes a timestamp column the event time of a finite stream, whose rows may come in any order. */
    public Flow time(String column) {
        return then("time", () -> EventTime.of(Options.NONE.with("column", column), "column"));
    }

    /** Makes a timestamp column the event time. A row more than the delay behind the latest one is late. */
    public Flow time(String column, Duration delay) {
        return then("time", () -> EventTime.of(Options.of(Map.of("column", column, "delay", delay)), "column"));
    }

    /** Puts rows in event-time order. Ties keep their order of arrival. */
    public Flow sortByTime() {
        return then("sort", Sort::new);
    }

    /** Gives a row for each key and window that holds rows: the window's start and end, the keys and the results. */
    public Flow window(Windows windows) {
        return apply(windows.recipe);
    }

    /** Adds columns that are computed over each key's last rows, in order of arrival. */
    public Flow rolling(Rolling rolling) {
        return apply(rolling.recipe);
    }

    /** Gives these rows' columns and then the other's, without its keys, in order of this side's event time. */
    public Flow join(Flow right, Join join) {
        return apply(new JoinRecipe(join.options), right);
    }

    /** Adds the columns of a reference table's row with the same key. Without a fill, a row that has none is bad. */
    public Flow lookup(Lookup table) {
        return pipeline.addAll("lookup", () -> table.steps(pipeline, fullSchema()), List.of(this));
    }

    /** A stateful step of your own, with a record of state and a timer for each key. */
    public <I, S, O> Flow process(
            List<String> keys, Class<I> rows, Class<S> state, Class<O> results, KeyedFunction<I, S, O> function) {
        return then("process", () -> new KeyedStep<>(List.copyOf(keys), rows, state, results, function));
    }

    /** Makes one row for each entry of the columns' first axes, which must have one length. */
    public Flow explode(String... columns) {
        return explode(List.of(columns), "");
    }

    /** As {@link #explode(String...)}, and adds each entry's position as an i64 column. */
    public Flow explode(List<String> columns, String index) {
        return then("explode", () -> new Explode(List.copyOf(columns), index));
    }

    /** Changes the rate of a signal. The other columns come from the latest row that each value is made of. */
    public Flow resample(Resampling resampling) {
        return apply(resampling.recipe);
    }

    /** Pairs rows by position. The columns must have different names, and the streams the same length. */
    public Flow zip(Flow... others) {
        return pipeline.add("zip", Zip::new, with(others));
    }

    /** Interleaves streams of one schema, as their rows come. */
    public Flow merge(Flow... others) {
        return pipeline.add("merge", Merge::new, with(others));
    }

    public Flow throttle(double rowsPerSecond) {
        return then("throttle", () -> new Throttle(rowsPerSecond));
    }

    /** Ends after this many rows. */
    public Flow limit(long rows) {
        return then("limit", () -> new Limit(rows));
    }

    /** Keeps only the newest row while downstream is busy, and counts the others. */
    public Flow latest() {
        return then("latest", Latest::new);
    }

    /** Writes these rows. More steps can read them from the result, as from this flow. */
    public Flow write(Sink sink) {
        Flow written = then("write", sink::step);
        return new Flow(pipeline, written.first, written.last, position);
    }

    private Flow then(String kind, Supplier<Step> step) {
        return pipeline.add(kind, step, List.of(this));
    }

    private List<Flow> with(Flow... others) {
        return Stream.concat(Stream.of(this), Stream.of(others)).toList();
    }
}
