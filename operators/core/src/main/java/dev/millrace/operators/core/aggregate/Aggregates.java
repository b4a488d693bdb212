package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.expr.Lowering;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A step's {@code compute}, taken apart into three: a map that computes the arguments, the measures that an operator
 * keeps, and a map that names and checks the results.
 */
public final class Aggregates {
    private static final List<String> EVERYWHERE =
            List.of("count", "sum", "mean", "min", "max", "var", "std", "first", "last", "median", "quantile");
    private static final List<String> ROLLING_ONLY = List.of("lag", "ewma", "sosfilt");

    private final Schema input;
    private final Map<String, Tensor> constants;
    private final boolean rolling;
    private final Map<Expr, String> arguments = new LinkedHashMap<>();
    private final Map<List<Object>, Measure> measures = new LinkedHashMap<>();
    private final List<RowStep.Entry> results = new ArrayList<>();
    private int readings;

    public Aggregates(List<Computed> entries, Schema input, Map<String, Tensor> constants, boolean rolling) {
        this.input = input;
        this.constants = constants;
        this.rolling = rolling;
        for (Computed entry : entries) {
            try {
                Aggregator custom = entry.custom();
                results.add(new RowStep.Entry(
                        entry.column(),
                        custom == null ? formula(entry.expression()) : custom(custom, entry.expression()),
                        null));
            } catch (PipelineException problem) {
                throw new PipelineException(
                        "computing " + Messages.quote(entry.column()) + ": " + problem.getMessage());
            }
        }
    }

    /** Outside its aggregates, an entry may use the entries before it, and in a rolling step the row's columns. */
    private Expr formula(Expr entry) {
        Formula formula = new Formula(entry, known(), call -> builtIn(new AggregateCall(call)));
        Set<String> earlier = results.stream().map(RowStep.Entry::column).collect(Collectors.toSet());
        if (!formula.hasAggregate() && Collections.disjoint(formula.outerNames, earlier)) {
            throw entry instanceof Expr.Call call && call.function().matches("\\w+")
                    ? Messages.unknown("aggregate", call.function(), known())
                    : new PipelineException("it has no aggregate, such as mean(x) or last(x)");
        }
        for (String name : formula.outerNames) {
            if (input.has(name) && earlier.contains(name)) {
                throw new PipelineException(
                        Messages.quote(name) + " could be the column or the entry above; give that entry another name");
            }
            if (input.has(name) && !rolling) {
                throw new PipelineException("a window has many rows, so " + Messages.quote(name)
                        + " must be inside an aggregate, such as last");
            }
        }
        return formula.expression;
    }

    private List<String> known() {
        return Stream.concat(EVERYWHERE.stream(), rolling ? ROLLING_ONLY.stream() : Stream.empty())
                .toList();
    }

    /** The step before the operator. */
    public Step before() {
        return new RowStep.Compute(
                arguments.entrySet().stream()
                        .map(argument -> new RowStep.Entry(argument.getValue(), argument.getKey(), null))
                        .toList(),
                constants);
    }

    /** The step after the operator. */
    public Step after() {
        return new RowStep.Compute(List.copyOf(results), constants);
    }

    /** The inputs of the measures from which a wanted column is read. */
    public Stream<String> needs(Set<String> wanted) {
        return measures.values().stream()
                .filter(measure -> measure.readings().stream().anyMatch(reading -> wanted.contains(reading.column())))
                .map(Measure::input);
    }

    /** Adds the operator's result columns. */
    public Schema addResults(Schema to, Schema pruned) {
        Schema all = to;
        for (Measure.Reading reading : live(pruned).stream()
                .flatMap(measure -> measure.readings().stream())
                .toList()) {
            all = all.with(reading.column(), reading.type());
        }
        return all;
    }

    /** The state that is kept, in words and in the order that it is saved. */
    public String layout(Schema pruned) {
        Map<String, String> spelled = new HashMap<>(Map.of("", ""));
        arguments.forEach((argument, column) -> spelled.put(column, spell(argument)));
        List<Measure> live = live(pruned);
        return measures.entrySet().stream()
                .filter(entry -> live.contains(entry.getValue()))
                .map(entry -> (entry.getKey().getFirst() instanceof Aggregator custom
                                ? custom.initial().length + " numbers"
                                : entry.getKey().getFirst())
                        + "(" + spelled.get(entry.getValue().input()) + "): "
                        + entry.getValue().type())
                .collect(Collectors.joining(", "));
    }

    private static String spell(Expr expression) {
        return switch (expression) {
            case Expr.Name(String name) -> name;
            case Expr.Literal literal -> literal.value().toString();
            case Expr.Call call ->
                Stream.concat(
                                call.arguments().stream().map(Aggregates::spell),
                                call.keywords().entrySet().stream()
                                        .map(keyword -> keyword.getKey() + "=" + spell(keyword.getValue()))
                                        .sorted())
                        .collect(Collectors.joining(", ", call.function() + "(", ")"));
        };
    }

    /** Whether some measure needs a number of rows to look back over. */
    public boolean needsExtent() {
        return measures.values().stream().anyMatch(measure -> measure.method().isWindowed());
    }

    Stream<Measure> measures() {
        return measures.values().stream();
    }

    /** The measures whose inputs have not been pruned. */
    List<Measure> live(Schema pruned) {
        return measures.values().stream()
                .filter(measure -> measure.input().isEmpty() || pruned.has(measure.input()))
                .toList();
    }

    private Expr builtIn(AggregateCall call) {
        String name = call.function();
        if (name.equals("count") && call.isEmpty()) {
            Measure rows = measures.computeIfAbsent(
                    List.of(name),
                    _ -> new Measure(
                            "", Type.of(DType.I64), folded(new Folds.Count(Encoding.INTEGER)), new ArrayList<>()));
            return read(rows, DType.I64, List::getFirst);
        }
        Expr x = call.argument();
        DType type = typeOf(x).element();
        Encoding encoding = Encoding.of(type);
        if (!type.isNumeric()
                && !List.of("count", "first", "last", "lag").contains(name)
                && !(type == DType.TIMESTAMP && name.matches("min|max"))) {
            throw new PipelineException(name + " does not take a " + type);
        }
        return switch (name) {
            case "count" -> read(measure(name, x, folded(new Folds.Count(encoding))), DType.I64, List::getFirst);
            case "sum" -> type.isFloat() ? floatSum(x, Folds.FloatSum::sum) : integerSum(x);
            case "mean" -> floatSum(x, Folds.FloatSum::mean);
            case "var" -> variance(x, (long) call.number("ddof", 0, constants));
            case "std" -> Expr.call("sqrt", variance(x, (long) call.number("ddof", 0, constants)));
            case "min", "max" -> {
                Folds.Extreme fold = new Folds.Extreme(encoding, name.equals("min"));
                yield read(measure(name, x, folded(fold)), type, state -> encoding.value(fold.word(state), type));
            }
            case "first", "last" ->
                read(
                        measure(name, x, folded(new Folds.Edge(encoding, name.equals("last")))),
                        type,
                        state -> encoding.value(state.getFirst(), type));
            case "median" -> quantile(x, 0.5);
            case "quantile" -> quantile(x, call.number("q", Double.NaN, constants));
            case "sosfilt" -> filtered(x, call.sections(constants), call.number("axis", -1, constants));
            case "ewma" -> smoothed(x, call.number("alpha", Double.NaN, constants));
            default -> lag(call, type);
        };
    }

    private Expr custom(Aggregator aggregator, Expr x) {
        return only(measure(aggregator, x.cast(DType.F64), new Measure.Custom(aggregator)));
    }

    private Expr floatSum(Expr x, Fold.Finish finish) {
        return read(measure("float sum", x, folded(new Folds.FloatSum())), DType.F64, finish);
    }

    /** Adding the turns back in checked arithmetic makes a total that does not fit a bad row. */
    private Expr integerSum(Expr x) {
        Measure sum = measure("integer sum", x, folded(new Folds.IntegerSum()));
        return read(sum, DType.I64, List::getFirst)
                .add(read(sum, DType.I64, List::getLast).mul(1L << 32).mul(1L << 32));
    }

    private Expr variance(Expr x, long lostDegrees) {
        return read(
                measure("moments", x, folded(new Folds.Moments())),
                DType.F64,
                state -> Folds.Moments.variance(state, (double) lostDegrees));
    }

    private Expr smoothed(Expr x, double alpha) {
        if (!(alpha > 0 && alpha <= 1)) {
            throw new PipelineException("ewma(x, alpha) needs an alpha above 0 and up to 1");
        }
        return read(measure(alpha, x, running(new Folds.Smoothed(alpha))), DType.F64, List::getFirst);
    }

    private Expr quantile(Expr x, double fraction) {
        if (!(fraction >= 0 && fraction <= 1)) {
            throw new PipelineException("quantile(x, q) needs a q from 0 to 1, as in 0.99");
        }
        if (rolling) {
            return only(measure(List.of("quantile", fraction), x.cast(DType.F64), new Measure.Ranked(fraction)));
        }
        Measure values = measure("values", x.cast(DType.F64), new Measure.Kept(new ArrayList<>()));
        ((Measure.Kept) values.method()).fractions().add(fraction);
        return reading(values, values.readings().size(), values.type());
    }

    private Expr filtered(Expr x, Tensor sections, double axis) {
        int rank = Math.max(1, typeOf(x).shape().rank());
        if (axis != (int) axis || axis < -rank || axis >= rank) {
            throw new PipelineException("'axis' must be an axis of " + typeOf(x));
        }
        int along = Math.floorMod((int) axis, rank);
        List<Double> coefficients = IntStream.range(0, sections.type().size())
                .mapToObj(sections::getDouble)
                .toList();
        return only(measure(
                List.of("filter", coefficients, along), x.cast(DType.F64), new Measure.Filtered(sections, along)));
    }

    private Expr lag(AggregateCall call, DType type) {
        double back = call.number("k", 1, constants);
        if (back < 1 || back != (int) back) {
            throw new PipelineException("lag(x, k) needs a whole k of at least 1");
        }
        Optional<Expr> fill = call.optional("fill").map(given -> Fills.as(type, given));
        if (fill.isEmpty() && Encoding.of(type) == Encoding.INTEGER) {
            throw new PipelineException(
                    type + " has no missing value for the first rows; give one, as in lag(x, 1, fill=0)");
        }
        return back == 1 && type != DType.STRING
                ? previous(call.argument(), type, fill)
                : lagged(call.argument(), type, (int) back, fill);
    }

    /** The usual lag needs no ring, and shares the loop of the other running folds. */
    private Expr previous(Expr x, DType type, Optional<Expr> fill) {
        Encoding encoding = Encoding.of(type);
        Measure past = measure("previous", x, running(new Folds.Previous(encoding)));
        Expr value = read(past, type, state -> encoding.value(state.get(1), type));
        return fill.map(given -> Expr.call("where", read(past, DType.BOOL, Folds.Previous::isFound), value, given))
                .orElse(value);
    }

    private Expr lagged(Expr x, DType type, int back, Optional<Expr> fill) {
        UnaryOperator<Expr> toWords =
                value -> type.isNumeric() ? value.cast(type.isFloat() ? DType.F64 : DType.I64) : value;
        Measure past = measure(List.of("lag", back), toWords.apply(x), new Measure.Lagged(back));
        Expr value = only(past);
        Expr filled = fill.map(toWords)
                .map(given -> Expr.call("where", reading(past, 1, Type.of(DType.BOOL)), value, given))
                .orElse(value);
        return type.isNumeric() ? filled.cast(type) : filled;
    }

    private static Measure.Folded running(Fold fold) {
        return new Measure.Folded(fold, false, new ArrayList<>());
    }

    private static Measure.Folded folded(Fold fold) {
        return new Measure.Folded(fold, true, new ArrayList<>());
    }

    /** Aggregates that need the same state of the same argument share it. */
    private Measure measure(Object kind, Expr argument, Measure.Method method) {
        Type type = typeOf(argument);
        String column = arguments.computeIfAbsent(argument, _ -> Schema.HIDDEN + "argument" + arguments.size());
        return measures.computeIfAbsent(
                List.of(kind, column), _ -> new Measure(column, type, method, new ArrayList<>()));
    }

    /** One more result of a fold. */
    private Expr read(Measure measure, DType type, Fold.Finish finish) {
        ((Measure.Folded) measure.method()).finishes().add(finish);
        return reading(measure, measure.readings().size(), measure.type().with(type));
    }

    /** The first result of a measure that is not a fold, which has the type of its input. */
    private Expr only(Measure measure) {
        return reading(measure, 0, measure.type());
    }

    /** A measure's result at a position, which is added if it is the next. */
    private Expr reading(Measure measure, int position, Type type) {
        if (position == measure.readings().size()) {
            measure.readings().add(new Measure.Reading(Schema.HIDDEN + "result" + readings++, type));
        }
        return new Expr.Name(measure.readings().get(position).column());
    }

    private Type typeOf(Expr expression) {
        return Lowering.lower(expression, Lowering.inputs(input), constants)
                .node()
                .type();
    }
}
