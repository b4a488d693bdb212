package dev.millrace.yaml;

import static java.util.Objects.requireNonNull;

import dev.millrace.Flow;
import dev.millrace.Frames;
import dev.millrace.Lookup;
import dev.millrace.Pipeline;
import dev.millrace.Source;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.graph.Recipe;
import dev.millrace.engine.graph.RecipeProvider;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.operators.core.aggregate.Computed;
import dev.millrace.operators.core.aggregate.RollingRecipe;
import dev.millrace.operators.core.resample.ResampleRecipe;
import dev.millrace.operators.core.time.JoinRecipe;
import dev.millrace.operators.core.time.WindowRecipe;
import java.net.URL;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Spells one step of a pipeline file as a call to the DSL. */
final class StepKinds implements RecipeProvider.Site {
    private static final Map<String, RecipeProvider> PROVIDERS =
            ServiceLoader.load(RecipeProvider.class, StepKinds.class.getClassLoader()).stream()
                    .map(ServiceLoader.Provider::get)
                    .collect(Collectors.toMap(RecipeProvider::kind, provider -> provider));

    static final List<String> NAMES = Stream.concat(
                    Stream.of(
                            "read",
                            "write",
                            "map",
                            "select",
                            "filter",
                            "frame",
                            "explode",
                            "resample",
                            "time",
                            "sort",
                            "window",
                            "rolling",
                            "join",
                            "lookup",
                            "zip",
                            "merge",
                            "throttle",
                            "limit",
                            "latest",
                            "include"),
                    PROVIDERS.keySet().stream())
            .toList();

    private final String kind;
    private final Item body;
    private final Parameters parameters;
    private final Location location;
    private final Endpoints endpoints;

    StepKinds(String kind, Item body, FileScope file) {
        this.kind = kind;
        this.body = body;
        parameters = file.parameters;
        location = file.location;
        endpoints = new Endpoints(location);
    }

    @Override
    public URL locate(String relativePath) {
        return location.sibling(relativePath).url();
    }

    @Override
    public Expr expression(String... keys) {
        Item item = body;
        for (String key : keys) {
            item = item.get(key);
        }
        try {
            return Expr.parse(parameters.expandExpression(item.text()));
        } catch (PipelineException problem) {
            throw problem.near(item.origin());
        }
    }

    Flow add(Pipeline pipeline, List<Flow> inputs) {
        if (kind.equals("read")) {
            checkAtMost(0, inputs);
            return pipeline.read(endpoints.source(options("path")));
        }
        if (inputs.isEmpty()) {
            throw new PipelineException("there is no step above it to read; start with a read");
        }
        if (!List.of("zip", "merge", "join").contains(kind)) {
            checkAtMost(1, inputs);
        }
        return transform(inputs.getFirst(), inputs.subList(1, inputs.size()).toArray(Flow[]::new));
    }

    private void checkAtMost(int most, List<Flow> inputs) {
        if (inputs.size() > most) {
            throw new PipelineException(kind + " takes " + Messages.count(most, "input") + ", not " + inputs.size());
        }
    }

    private Flow transform(Flow input, Flow[] others) {
        return switch (kind) {
            case "write" -> input.write(endpoints.sink(options("path")));
            case "map" -> input.map(entries());
            case "filter" -> input.filter(parameters.expandExpression(body.text()));
            case "select" -> input.select(only("columns").names("columns").toArray(String[]::new));
            case "frame" -> input.frame(frames());
            case "time" -> time(input);
            case "sort" -> {
                if (!only("by").text("by").equals("time")) {
                    throw new PipelineException("rows can be sorted only by event time, as in sort: time");
                }
                yield input.sortByTime();
            }
            case "window" -> input.apply(new WindowRecipe(named(), Computed.read(named(), this)));
            case "rolling" -> input.apply(new RollingRecipe(named(), Computed.read(named(), this)));
            case "join" -> input.apply(new JoinRecipe(named()), others);
            case "lookup" -> input.lookup(lookup());
            case "resample" ->
                input.apply(new ResampleRecipe(
                        named().text("down", "").equals("header")
                                ? named().with("down", input.headerRate())
                                : named()));
            case "explode" -> {
                Options options = options("column");
                options.allow("column", "index");
                yield input.explode(options.names("column"), options.text("index", ""));
            }
            case "throttle" -> input.throttle(only(kind).number(kind));
            case "limit" -> input.limit(only(kind).whole(kind));
            case "zip" -> withoutOptions(input).zip(others);
            case "merge" -> withoutOptions(input).merge(others);
            case "latest" -> withoutOptions(input).latest();
            default -> {
                Recipe recipe = requireNonNull(PROVIDERS.get(kind)).read(options("path"), this);
                location.allow(recipe.madeFrom());
                yield input.apply(recipe);
            }
        };
    }

    private Flow time(Flow input) {
        Options options = options("column");
        options.allow("column", "delay");
        return options.has("delay")
                ? input.time(options.text("column"), Duration.ofNanos(options.nanos("delay")))
                : input.time(options.text("column"));
    }

    private Options options(String shortFor) {
        return body.options(shortFor, parameters::expand);
    }

    private Flow withoutOptions(Flow input) {
        body.map(List.of());
        return input;
    }

    /** Options that have no short form. */
    private Options named() {
        body.map();
        return options("");
    }

    private Options only(String key) {
        Options options = options(key);
        options.allow(key);
        options.value(key);
        return options;
    }

    private List<RowStep.Entry> entries() {
        List<RowStep.Entry> entries = new ArrayList<>();
        body.map().forEach((column, item) -> {
            try {
                entries.add(
                        new RowStep.Entry(column, Expr.parse(parameters.expandExpression(item.text())), item.origin()));
            } catch (PipelineException problem) {
                boolean split = body.map().values().stream()
                        .anyMatch(entry -> entry.content().equals(""));
                throw (split ? new PipelineException(problem.getMessage() + "; " + Document.QUOTE_IT) : problem)
                        .near(item.origin());
            }
        });
        return entries;
    }

    private Frames frames() {
        Options options = options("column");
        options.allow("column", "size", "step", "by", "tail", "expire");
        Frames frames = Frames.of(options.text("column"), options.integer("size"))
                .step(options.integer(options.has("step") ? "step" : "size"))
                .by(options.names("by").toArray(String[]::new));
        frames = options.has("expire") ? frames.expire(Duration.ofNanos(options.positiveNanos("expire"))) : frames;
        return switch (options.text("tail", "drop")) {
            case "drop" -> frames;
            case "pad" -> frames.padTail();
            default -> throw Messages.unknown("tail", options.text("tail"), List.of("drop", "pad"));
        };
    }

    private Lookup lookup() {
        Options options = named();
        Source file = endpoints.file(options.without("by", "table_by", "fill"));
        Lookup table = Lookup.in(file).by(options.names("by").toArray(String[]::new));
        table = options.has("table_by")
                ? table.tableBy(options.names("table_by").toArray(String[]::new))
                : table;
        return options.has("fill") ? table.fill(options.value("fill")) : table;
    }
}
