package dev.millrace.lanes.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.device.Kernel;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.expr.Lowering;
import dev.millrace.engine.ir.Interpreter;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Program;
import dev.millrace.engine.memory.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import reactor.core.scheduler.Schedulers;

/** Runs an expression over rows as a kernel, for comparison with the interpreter. */
final class Kernels {
    static final Routines SCALAR = blueprint -> Tiered.fixed(blueprint, false);
    static final Routines VECTOR = blueprint -> Tiered.fixed(blueprint, true);

    private static final Lane LANE = new Lane("test", Schedulers.immediate());
    private static final double[] AWKWARD = {
        0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 0.5, -2.5, 1, 1e-30, 3e9
    };

    private Kernels() {}

    /** The outputs are whether the row fails, and then the value. */
    static Program program(String expression, Schema schema, Map<String, Tensor> constants) {
        Lowering.Lowered lowered = Lowering.lower(Expr.parse(expression), Lowering.inputs(schema), constants);
        return Program.of(List.of(
                lowered.faults().values().stream().reduce(Node::or).orElse(Node.ofLong(DType.BOOL, 0)),
                lowered.node()));
    }

    static List<List<Tensor>> run(Program program, Routines routines, Schema schema, List<List<Tensor>> rows) {
        return run(program, routines, schema, rows, (kernel, once) -> once.run());
    }

    /** Gives the outputs of the last of the runs that {@code repeat} makes. */
    static List<List<Tensor>> run(
            Program program,
            Routines routines,
            Schema schema,
            List<List<Tensor>> rows,
            BiConsumer<Kernel.Loaded, Runnable> repeat) {
        try (Pool pool = new Pool(1 << 30, 1 << 30)) {
            List<Column> results = new ArrayList<>();
            Batch batch = batch(pool, schema, rows);
            try (Kernel.Loaded kernel = new CpuKernel(program, routines).load(pool, rows.size())) {
                repeat.accept(kernel, () -> {
                    results.forEach(Column::release);
                    results.clear();
                    results.addAll(kernel.run(batch, LANE));
                });
            }
            List<List<Tensor>> outputs = IntStream.range(0, rows.size())
                    .mapToObj(row ->
                            results.stream().map(column -> column.copyRow(row)).toList())
                    .toList();
            results.forEach(Column::release);
            batch.release();
            assertThat(pool.usedBytes()).isZero();
            return outputs;
        }
    }

    private static Batch batch(Pool pool, Schema schema, List<List<Tensor>> rows) {
        List<Column> columns = IntStream.range(0, schema.size())
                .mapToObj(index -> {
                    ColumnBuilder column = new ColumnBuilder(pool, schema.type(index), rows.size());
                    IntStream.range(0, rows.size())
                            .forEach(row -> column.setBytes(
                                    row, rows.get(row).get(index).data()));
                    return column.build(rows.size());
                })
                .toList();
        return new Batch(rows.size(), columns, Places.counting("row", 1));
    }

    /** Every other row has awkward values among its ordinary ones, if they are wanted. */
    static List<List<Tensor>> rows(Schema schema, int count, boolean awkward, Random random) {
        return IntStream.range(0, count)
                .mapToObj(row -> schema.types().stream()
                        .map(type -> tensor(type, awkward && row % 2 == 1, random))
                        .toList())
                .toList();
    }

    static Tensor tensor(Type type, boolean awkward, Random random) {
        DType element = type.element();
        if (element == DType.STRING) {
            return Tensor.of(List.of("", "a", "ab", "b", "Zürich", "東京").get(random.nextInt(6)));
        }
        if (element.isFloat()) {
            return Tensor.ofDoubles(
                    type,
                    _ -> awkward && random.nextInt(6) == 0
                            ? AWKWARD[random.nextInt(AWKWARD.length)]
                            : random.nextGaussian() * 2);
        }
        return Tensor.ofLongs(
                type,
                _ -> awkward && random.nextInt(12) == 0
                        ? (random.nextBoolean() ? element.min() : element.max())
                        : Math.clamp(random.nextInt(-9, 10), element.min(), element.max()));
    }

    /** Checks both forms of the kernel against the interpreter, and against each other to the bit. */
    static void assertAgree(
            String expression,
            Schema schema,
            Map<String, Tensor> constants,
            List<List<Tensor>> rows,
            double tolerance) {
        Program program = program(expression, schema, constants);
        List<List<Tensor>> scalar = run(program, SCALAR, schema, rows);
        List<List<Tensor>> vector = run(program, VECTOR, schema, rows);
        for (int row = 0; row < rows.size(); row++) {
            String context = expression + " over " + schema + " in the row " + rows.get(row);
            List<Tensor> expected = Interpreter.evaluate(program.outputs(), rows.get(row));
            assertThat(List.of(scalar.get(row).getFirst(), vector.get(row).getFirst()))
                    .as(context)
                    .containsOnly(expected.getFirst());
            if (expected.getFirst().getLong(0) == 0) {
                assertClose(scalar.get(row).getLast(), expected.getLast(), tolerance, context);
                assertClose(vector.get(row).getLast(), scalar.get(row).getLast(), 0, context);
            }
        }
    }

    /** The tolerance is relative to the largest finite element, as sums cancel. */
    static void assertClose(Tensor actual, Tensor expected, double tolerance, String context) {
        assertThat(actual.type()).as(context).isEqualTo(expected.type());
        if (!expected.type().element().isFloat()) {
            assertThat(actual).as(context).isEqualTo(expected);
            return;
        }
        double scale = 1
                + IntStream.range(0, expected.type().size())
                        .mapToDouble(expected::getDouble)
                        .filter(Double::isFinite)
                        .map(Math::abs)
                        .max()
                        .orElse(0);
        for (int i = 0; i < expected.type().size(); i++) {
            if (Double.compare(actual.getDouble(i), expected.getDouble(i)) != 0) {
                assertThat(Math.abs(actual.getDouble(i) - expected.getDouble(i)))
                        .as("element %d is %s, not %s, for %s", i, actual.getDouble(i), expected.getDouble(i), context)
                        .isLessThanOrEqualTo(tolerance * scale);
            }
        }
    }
}
