package dev.millrace.operators.core.time;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.graph.Recipe;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.state.Keys;
import dev.millrace.operators.core.aggregate.Fills;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Joins two timed streams by key, as of each left row or within an interval around it. */
public record JoinRecipe(Options options) implements Recipe {
    private static final String CLASH_SUFFIX = "_right";

    @Override
    public String kind() {
        return "join";
    }

    @Override
    public int inputs() {
        return 2;
    }

    @Override
    public List<Step> steps(List<Schema> inputs, Map<String, Tensor> constants) {
        options.allow("by", "asof", "between", "how", "fill");
        Schema left = inputs.get(0).requireTime("the left side of a join");
        Schema right = inputs.get(1).requireTime("the right side of a join");
        List<String> keys = options.names("by");
        checkKeys(left, right, keys);
        boolean asOf = options.oneOf("asof", "between").equals("asof");
        String how = options.text("how", asOf ? "left" : "inner");
        if (!how.equals("left") && !how.equals("inner")) {
            throw Messages.unknown("how", how, List.of("left", "inner"));
        }
        if (how.equals("inner") && options.has("fill")) {
            throw new PipelineException("'fill' is for unmatched rows, which only how: left keeps");
        }
        Map<String, String> renamed = rename(left, right, keys);
        long[] range = asOf ? new long[] {-options.nanos("asof"), 0} : interval();
        if (range[0] > range[1]) {
            throw new PipelineException(asOf ? "'asof' must not be negative" : "'between' needs its lower bound first");
        }
        List<Step> steps =
                new ArrayList<>(List.of(new JoinStep(keys, range[0], range[1], asOf, how.equals("left"), renamed)));
        if (how.equals("left")) {
            steps.addAll(filling(right, renamed));
        }
        steps.add(new RowStep.Select(Stream.concat(left.visible().names().stream(), renamed.values().stream())
                .toList()));
        return steps;
    }

    private static void checkKeys(Schema left, Schema right, List<String> keys) {
        Keys.check(left, keys);
        Keys.check(right, keys);
        for (String key : keys) {
            if (!left.type(key).equals(right.type(key))
                    && !(left.type(key).element().isInteger()
                            && right.type(key).element().isInteger())) {
                throw new PipelineException("the key " + Messages.quote(key) + " is " + left.type(key)
                        + " on the left, but " + right.type(key) + " on the right");
            }
        }
    }

    private static Map<String, String> rename(Schema left, Schema right, List<String> keys) {
        Map<String, String> renamed = new LinkedHashMap<>();
        for (String name : right.visible().names().stream()
                .filter(column -> !keys.contains(column))
                .toList()) {
            String result = left.has(name) ? name + CLASH_SUFFIX : name;
            if (left.has(name) && (left.has(result) || right.has(result))) {
                throw new PipelineException("both sides have " + Messages.quote(name) + ", and "
                        + Messages.quote(result) + " is taken too; rename one of them first");
            }
            renamed.put(name, result);
        }
        return renamed;
    }

    private long[] interval() {
        if (!(options.value("between") instanceof List<?> bounds && bounds.size() == 2)) {
            throw new PipelineException("'between' must be two durations, such as [-1s, 2s]");
        }
        return bounds.stream()
                .mapToLong(bound ->
                        Options.NONE.with("between", requireNonNull(bound)).nanos("between"))
                .toArray();
    }

    /** A fill may name its column as the right side or as the result does. */
    private List<Step> filling(Schema right, Map<String, String> renamed) {
        Options fills = options.nested("fill");
        fills.allow(Stream.concat(renamed.values().stream(), renamed.keySet().stream())
                .distinct()
                .toList());
        List<RowStep.Entry> entries = new ArrayList<>();
        List<String> unfilled = new ArrayList<>();
        renamed.forEach((name, result) -> {
            DType type = right.type(name).element();
            if (fills.has(name) || fills.has(result)) {
                String text = fills.text(fills.has(result) ? result : name);
                Expr fill = Fills.as(
                        type,
                        type.isNumeric()
                                ? Expr.parse(text.replace("NaN", "nan").replace("Infinity", "inf"))
                                : Expr.of(text));
                entries.add(new RowStep.Entry(
                        result,
                        Expr.call("where", new Expr.Name(JoinStep.MATCHED), new Expr.Name(result), fill),
                        null));
            } else if (type.isNumeric() && !type.isFloat()) {
                unfilled.add(result);
            }
        });
        Step fill = new RowStep.Compute(entries, Map.of());
        return unfilled.isEmpty() ? List.of(fill) : List.of(new RequireMatch(unfilled), fill);
    }
}
