package dev.millrace.lanes.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.Kernel;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.expr.Lowering;
import dev.millrace.engine.ir.Interpreter;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Program;
import dev.millrace.engine.memory.Pool;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Runs a program on a device over seeded rows, and holds every output to the interpreter's. */
record Oracle(Device device, Schema schema, int rows, boolean extremes) {
    private static final double[] EXTREMES = {
        Double.NaN, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, -0.0, 0, 1, -1, 2.5, 1e10, -1e19
    };
    private static final List<String> WORDS = List.of("", "a", "m", "mm", "z", "é", "*/ \"; %s");

    static Tensor draw(Type type, boolean extremes, Random random) {
        DType element = type.element();
        long[] edges = {element.min(), element.max(), -1 & element.max(), Math.max(-1, element.min()), 0};
        return switch (element) {
            case STRING -> Tensor.of(WORDS.get(random.nextInt(WORDS.size())));
            case F16, F32, F64 ->
                Tensor.ofDoubles(
                        type,
                        _ -> extremes && random.nextInt(3) == 0
                                ? EXTREMES[random.nextInt(EXTREMES.length)]
                                : random.nextDouble(-3, 3));
            default ->
                Tensor.ofLongs(
                        type,
                        _ -> extremes && random.nextInt(3) == 0
                                ? edges[random.nextInt(edges.length)]
                                : random.nextLong(Math.max(-7, element.min()), Math.min(7, element.max()) + 1));
        };
    }

    void check(Map<String, Tensor> constants, String... expressions) {
        Map<String, Node> inputs = Lowering.inputs(schema);
        Map<String, Node> outputs = new LinkedHashMap<>();
        for (String expression : expressions) {
            Lowering.Lowered lowered = Lowering.lower(Expr.parse(expression), inputs, constants);
            outputs.put(expression, lowered.node());
            lowered.faults().forEach((fault, flag) -> outputs.put(fault + " in " + expression, flag));
        }
        check(outputs);
    }

    void check(Map<String, Node> outputs) {
        Program program = Program.of(List.copyOf(outputs.values()));
        List<String> names = List.copyOf(outputs.keySet());
        Random random = new Random(names.hashCode());
        try (Pool pool = new Pool(1 << 28, 0);
                Kernel.Loaded kernel = device.compile(program).load(pool, rows)) {
            // The second batch is captured as a graph, and the third replays it on other memory.
            for (int turn = 0; turn < 3; turn++) {
                Batch batch = new Batch(
                        rows,
                        schema.types().stream()
                                .map(type -> column(type, pool, random))
                                .toList(),
                        Places.counting("row", 0));
                List<Column> results = kernel.run(batch, device.lanes().getFirst());
                for (int row = 0; row < rows; row++) {
                    List<Tensor> input = row(batch.columns(), row);
                    List<Tensor> expected = Interpreter.evaluate(program.outputs(), input);
                    List<Tensor> actual = row(results, row);
                    for (int i = 0; i < names.size(); i++) {
                        compare(actual.get(i), expected.get(i), names.get(i) + " over " + schema);
                    }
                }
                results.forEach(Column::release);
            }
        }
    }

    private static List<Tensor> row(List<Column> columns, int row) {
        return columns.stream().map(column -> column.copyRow(row)).toList();
    }

    private Column column(Type type, Pool pool, Random random) {
        try (ColumnBuilder builder = new ColumnBuilder(pool, type, rows)) {
            for (int row = 0; row < rows; row++) {
                builder.setBytes(row, draw(type, extremes, random).data());
            }
            return builder.build(rows);
        }
    }

    /** Sums cancel, so among ordinary values an error counts against the largest element. */
    private void compare(Tensor actual, Tensor expected, String what) {
        Type type = expected.type();
        if (!type.element().isFloat()) {
            assertThat(actual).as(what).isEqualTo(expected);
            return;
        }
        double largest = extremes
                ? 0
                : IntStream.range(0, type.size())
                        .mapToDouble(i -> Math.abs(expected.getDouble(i)))
                        .filter(Double::isFinite)
                        .max()
                        .orElse(0);
        double tolerance = type.element() == DType.F64 ? 1e-12 : 2e-5;
        for (int i = 0; i < type.size(); i++) {
            double want = expected.getDouble(i);
            double got = actual.getDouble(i);
            boolean close = Double.isFinite(want) && Math.abs(got - want) <= tolerance * (1 + largest + Math.abs(want));
            assertThat(close || Double.compare(got, want) == 0)
                    .as("element %d of %s is %s, not %s", i, what, got, want)
                    .isTrue();
        }
    }
}
