package dev.millrace.operators.core.match;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.state.Keys;
import dev.millrace.operators.core.aggregate.Fills;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The columns that a match adds to a left row: the right ones, without the keys. */
public final class RightSide {
    /** The hidden bool column that says whether a row has a match. */
    public static final String MATCHED = Schema.HIDDEN + "matched";

    private static final String CLASH_SUFFIX = "_right";

    private final Schema left;
    private final Schema right;
    private final Map<String, String> renamed = new LinkedHashMap<>();

    public RightSide(Schema left, Schema right, List<String> keys) {
        this.left = left;
        this.right = right;
        Keys.check(left, keys);
        Keys.check(right, keys);
        for (String key : keys) {
            if (!left.type(key).equals(right.type(key))
                    && !(left.type(key).element().isInteger()
                            && right.type(key).element().isInteger())) {
                throw new PipelineException("the key " + Messages.quote(key) + " is " + left.type(key)
                        + " on the left, but " + right.type(key)
                        + " on the right; give both one type in the schemas of their sources");
            }
        }
        right.visible().names().stream()
                .filter(column -> !keys.contains(column))
                .forEach(name -> renamed.put(name, rename(name)));
    }

    private String rename(String name) {
        String result = left.has(name) ? name + CLASH_SUFFIX : name;
        if (left.has(name) && (left.has(result) || right.has(result))) {
            throw new PipelineException("both sides have " + Messages.quote(name) + ", and " + Messages.quote(result)
                    + " is taken too; rename one of them first");
        }
        return result;
    }

    /** What each right column is called in the result. */
    public Map<String, String> renamed() {
        return renamed;
    }

    /** The steps that deal with unmatched rows. A fill may name its column as the right side or as the result does. */
    public List<Step> filling(Options fills, String remedy) {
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
                        result, Expr.call("where", new Expr.Name(MATCHED), new Expr.Name(result), fill), null));
            } else if (type.isNumeric() && !type.isFloat()) {
                unfilled.add(result);
            }
        });
        Step fill = new RowStep.Compute(entries, Map.of());
        return unfilled.isEmpty() ? List.of(fill) : List.of(new RequireMatch(unfilled, remedy), fill);
    }

    /** The step that leaves the left columns and then the right ones. */
    public Step selection() {
        return new RowStep.Select(Stream.concat(left.visible().names().stream(), renamed.values().stream())
                .toList());
    }
}
