package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.expr.Lowering;
import dev.millrace.engine.graph.RowStep;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The measures of one step, with the hidden columns that they take and give. */
final class Measures {
    private final Schema input;
    private final Map<String, Tensor> constants;
    private final Map<Expr, String> arguments = new LinkedHashMap<>();
    private final Map<List<Object>, Measure> measures = new LinkedHashMap<>();
    private int readings;

    Measures(Schema input, Map<String, Tensor> constants) {
        this.input = input;
        this.constants = constants;
    }

    /** The one that counts rows, and so takes no column. */
    Measure ofRows(Measure.Method method) {
        return measures.computeIfAbsent(
                List.of("count"), _ -> new Measure("", Type.of(DType.I64), method, new ArrayList<>()));
    }

    /** Aggregates that need the same state of the same argument share it. */
    Measure of(Object kind, Expr argument, Measure.Method method) {
        Type type = typeOf(argument);
        String column = arguments.computeIfAbsent(argument, _ -> Schema.HIDDEN + "argument" + arguments.size());
        return measures.computeIfAbsent(
                List.of(kind, column), _ -> new Measure(column, type, method, new ArrayList<>()));
    }

    /** A measure's result at a position, which is added if it is the next. */
    Expr reading(Measure measure, int position, Type type) {
        if (position == measure.readings().size()) {
            measure.readings().add(new Measure.Reading(Schema.HIDDEN + "result" + readings++, type));
        }
        return new Expr.Name(measure.readings().get(position).column());
    }

    Type typeOf(Expr expression) {
        return Lowering.lower(expression, Lowering.inputs(input), constants)
                .node()
                .type();
    }

    /** What computes the columns that they take. */
    List<RowStep.Entry> arguments() {
        return arguments.entrySet().stream()
                .map(argument -> new RowStep.Entry(argument.getValue(), argument.getKey(), null))
                .toList();
    }

    Stream<Measure> all() {
        return measures.values().stream();
    }

    /** Those whose inputs have not been pruned. */
    List<Measure> live(Schema pruned) {
        return all().filter(measure -> measure.input().isEmpty() || pruned.has(measure.input()))
                .toList();
    }

    /** The state that is kept, in words and in the order that it is saved. */
    String layout(Schema pruned) {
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
                                call.arguments().stream().map(Measures::spell),
                                call.keywords().entrySet().stream()
                                        .map(keyword -> keyword.getKey() + "=" + spell(keyword.getValue()))
                                        .sorted())
                        .collect(Collectors.joining(", ", call.function() + "(", ")"));
        };
    }
}
