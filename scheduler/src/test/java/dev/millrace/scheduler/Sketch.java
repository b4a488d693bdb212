package dev.millrace.scheduler;

import dev.millrace.engine.batch.StepLabel;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.Origin;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.graph.Emitter;
import dev.millrace.engine.graph.Extent;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.Vertex;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Builds graphs of steps that are never run. */
final class Sketch {
    private record Source(Schema schema) implements SourceStep {
        @Override
        public Schema schema(List<Schema> inputs) {
            return schema;
        }

        @Override
        public Extent extent(List<Extent> inputs) {
            return Extent.ENDLESS;
        }

        @Override
        public void produce(Emitter out) {}
    }

    private final List<Vertex> vertices = new ArrayList<>();

    Sketch(String type) {
        add("read", new Source(Schema.of("x", type)), List.of());
    }

    private int add(String name, Step step, List<Integer> inputs) {
        vertices.add(Vertex.of(
                new StepLabel(name, new Origin("sketch", vertices.size() + 1, () -> "")), step, inputs, vertices));
        return vertices.size() - 1;
    }

    int map(String name, int input, String expression) {
        return add(
                name,
                new RowStep.Compute(List.of(new RowStep.Entry("x", Expr.parse(expression), null)), Map.of()),
                List.of(input));
    }

    int write(String name, int input) {
        return add(name, (SinkStep) (_, _) -> _ -> {}, List.of(input));
    }

    void change(int vertex, UnaryOperator<Vertex> change) {
        vertices.set(vertex, change.apply(vertices.get(vertex)));
    }

    Graph graph() {
        return new Graph("sketch", vertices, null, List.of());
    }
}
