package dev.millrace.engine.runtime;

import dev.millrace.engine.batch.BadRow;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.graph.Fusion;
import dev.millrace.engine.graph.Vertex;
import dev.millrace.engine.ir.Interpreter;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.plan.Chain;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Words the reason why a chain flagged a row. */
final class Diagnosis {
    private final List<Fusion.Check> checks;
    private final List<Vertex> steps;

    Diagnosis(Chain chain, List<Vertex> steps) {
        checks = chain.fusion().checks();
        this.steps = steps;
    }

    /** Kernels only flag a row, so the interpreter runs it again to find the reason. */
    BadRow explain(List<Column> columns, Places places, int row) {
        Function<Node, Tensor> value = Interpreter.evaluator(
                columns.stream().map(column -> column.copyRow(row)).toList());
        // A value right on a boundary can fail in the kernel alone, as the two round differently.
        Fusion.Check check = checks.stream()
                .filter(candidate ->
                        checks.size() == 1 || value.apply(candidate.fails()).getLong(0) != 0)
                .findFirst()
                .orElse(checks.getFirst());
        Map<String, Tensor> inputs = new LinkedHashMap<>();
        check.inputs().forEach((name, node) -> inputs.put(name, value.apply(node)));
        return places.reject(row, steps.get(check.step()).label(), check.reason(), inputs);
    }
}
