package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.expr.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns each call of an aggregate into a measure, and the expression that reads its result. */
record AggregateFunctions(Measures measures, Map<String, Tensor> constants, boolean rolling) {
    private static final List<String> EVERYWHERE =
            List.of("count", "sum", "mean", "min", "max", "var", "std", "first", "last", "median", "quantile");
    private static final List<String> ROLLING_ONLY = List.of("lag", "ewma", "sosfilt");

    List<String> names() {
        return Stream.concat(EVERYWHERE.stream(), rolling ? ROLLING_ONLY.stream() : Stream.empty())
                .toList();
    }

    Expr lower(AggregateCall call) {
        String name = call.function();
        if (name.equals("count") && call.isEmpty()) {
            return read(measures.ofRows(folded(new Folds.Count(Encoding.INTEGER))), DType.I64, List::getFirst);
        }
        Expr x = call.argument();
        DType type = measures.typeOf(x).element();
        Encoding encoding = Encoding.of(type);
        if (!type.isNumeric()
                && !List.of("count", "first", "last", "lag").contains(name)
                && !(type == DType.TIMESTAMP && name.matches("min|max"))) {
            throw new PipelineException(
                    name + " does not take a " + type + (type == DType.STRING ? Messages.ifMeantAsNumbers() : ""));
        }
        return switch (name) {
            case "count" -> read(measures.of(name, x, folded(new Folds.Count(encoding))), DType.I64, List::getFirst);
            case "sum" -> type.isFloat() ? floatSum(x, Folds.FloatSum::sum) : integerSum(x);
            case "mean" -> floatSum(x, Folds.FloatSum::mean);
            case "var" -> variance(x, (long) call.number("ddof", 0, constants));
            case "std" -> Expr.call("sqrt", variance(x, (long) call.number("ddof", 0, constants)));
            case "min", "max" -> {
                Folds.Extreme fold = new Folds.Extreme(encoding, name.equals("min"));
                yield read(measures.of(name, x, folded(fold)), type, state -> encoding.value(fold.word(state), type));
            }
            case "first", "last" ->
                read(
                        measures.of(name, x, folded(new Folds.Edge(encoding, name.equals("last")))),
                        type,
                        state -> encoding.value(state.getFirst(), type));
            case "median" -> quantile(x, 0.5);
            case "quantile" -> quantile(x, call.number("q", Double.NaN, constants));
            case "sosfilt" -> filtered(x, call.sections(constants), call.number("axis", -1, constants));
            case "ewma" -> smoothed(x, call.number("alpha", Double.NaN, constants));
            default -> lag(call, type);
        };
    }

    Expr custom(Aggregator aggregator, Expr x) {
        return only(measures.of(aggregator, x.cast(DType.F64), new Measure.Custom(aggregator)));
    }

    private Expr floatSum(Expr x, Fold.Finish finish) {
        return read(measures.of("float sum", x, folded(new Folds.FloatSum())), DType.F64, finish);
    }

    /** Adding the turns back in checked arithmetic makes a total that does not fit a bad row. */
    private Expr integerSum(Expr x) {
        Measure sum = measures.of("integer sum", x, folded(new Folds.IntegerSum()));
        return read(sum, DType.I64, List::getFirst)
                .add(read(sum, DType.I64, List::getLast).mul(1L << 32).mul(1L << 32));
    }

    private Expr variance(Expr x, long lostDegrees) {
        return read(
                measures.of("moments", x, folded(new Folds.Moments())),
                DType.F64,
                state -> Folds.Moments.variance(state, (double) lostDegrees));
    }

    private Expr smoothed(Expr x, double alpha) {
        if (!(alpha > 0 && alpha <= 1)) {
            throw new PipelineException("ewma(x, alpha) needs an alpha above 0 and up to 1");
        }
        return read(measures.of(alpha, x, running(new Folds.Smoothed(alpha))), DType.F64, List::getFirst);
    }

    private Expr quantile(Expr x, double fraction) {
        if (!(fraction >= 0 && fraction <= 1)) {
            throw new PipelineException("quantile(x, q) needs a q from 0 to 1, as in 0.99");
        }
        if (rolling) {
            return only(measures.of(List.of("quantile", fraction), x.cast(DType.F64), new Measure.Ranked(fraction)));
        }
        Measure values = measures.of("values", x.cast(DType.F64), new Measure.Kept(new ArrayList<>()));
        ((Measure.Kept) values.method()).fractions().add(fraction);
        return measures.reading(values, values.readings().size(), values.type());
    }

    private Expr filtered(Expr x, Tensor sections, double axis) {
        int rank = Math.max(1, measures.typeOf(x).shape().rank());
        if (axis != (int) axis || axis < -rank || axis >= rank) {
            throw new PipelineException("'axis' must be an axis of " + measures.typeOf(x));
        }
        int along = Math.floorMod((int) axis, rank);
        List<Double> coefficients = IntStream.range(0, sections.type().size())
                .mapToObj(sections::getDouble)
                .toList();
        return only(measures.of(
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
        Measure past = measures.of("previous", x, running(new Folds.Previous(encoding)));
        Expr value = read(past, type, state -> encoding.value(state.get(1), type));
        return fill.map(given -> Expr.call("where", read(past, DType.BOOL, Folds.Previous::isFound), value, given))
                .orElse(value);
    }

    private Expr lagged(Expr x, DType type, int back, Optional<Expr> fill) {
        UnaryOperator<Expr> toWords =
                value -> type.isNumeric() ? value.cast(type.isFloat() ? DType.F64 : DType.I64) : value;
        Measure past = measures.of(List.of("lag", back), toWords.apply(x), new Measure.Lagged(back));
        Expr value = only(past);
        Expr filled = fill.map(toWords)
                .map(given -> Expr.call("where", measures.reading(past, 1, Type.of(DType.BOOL)), value, given))
                .orElse(value);
        return type.isNumeric() ? filled.cast(type) : filled;
    }

    private static Measure.Folded running(Fold fold) {
        return new Measure.Folded(fold, false, new ArrayList<>());
    }

    private static Measure.Folded folded(Fold fold) {
        return new Measure.Folded(fold, true, new ArrayList<>());
    }

    /** One more result of a fold. */
    private Expr read(Measure measure, DType type, Fold.Finish finish) {
        ((Measure.Folded) measure.method()).finishes().add(finish);
        return measures.reading(
                measure, measure.readings().size(), measure.type().with(type));
    }

    /** The first result of a measure that is not a fold, which has the type of its input. */
    private Expr only(Measure measure) {
        return measures.reading(measure, 0, measure.type());
    }
}
