package dev.millrace.lanes.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Interpreter;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import dev.millrace.engine.ir.Views;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The primitives with code of their own, at the sizes where that code changes its ways. */
class PrimitivesTest {
    private final Random random = new Random(7);

    private void check(String expression, Schema schema, Map<String, Tensor> constants, int rows, double tolerance) {
        Kernels.assertAgree(expression, schema, constants, Kernels.rows(schema, rows, false, random), tolerance);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 6, 7, 16, 17, 30, 34, 64, 97, 121, 200, 256, 338, 400, 1024})
    void transformsAnyLength(int length) {
        check("rfft(x)", Schema.of("x", Type.of(DType.F32, length)), Map.of(), 2, 2e-6);
        check("power_spectrum(x)", Schema.of("x", Type.of(DType.F64, 2, length)), Map.of(), 1, 1e-13);
    }

    @ParameterizedTest
    @CsvSource({"1,1,1", "1,5,3", "3,7,4", "1,33,10", "5,16,16", "2,9,17", "1,40,40", "9,3,67"})
    void multipliesMatrices(int m, int k, int n) {
        for (DType type : List.of(DType.F32, DType.F64, DType.I32)) {
            Schema schema = Schema.of("a", Type.of(type, m, k))
                    .with("b", Type.of(type, 2, k, n))
                    .with("v", Type.of(type, k));
            Map<String, Tensor> constants = Map.of(
                    "w",
                    Kernels.tensor(Type.of(type, k, n), false, random),
                    "bias",
                    Kernels.tensor(Type.of(type, n), false, random));
            for (String expression : List.of(
                    "relu(a @ w + bias)",
                    "tanh(v @ w) + v @ w",
                    "a @ b",
                    "transpose(w) @ transpose(a) * 2",
                    "a[-1] @ w",
                    "a[::-1, ::-1] @ w",
                    "transpose(b, [2, 0, 1]) @ w",
                    "a @ v",
                    "concat([v @ w, v])")) {
                check(expression, schema, constants, 6, 1e-5);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"1,3,1,5", "2,9,1,40", "9,2,2,16", "17,1,3,8", "17,9,1,70"})
    void multipliesOverlappingWindowsWhereTheyLie(int positions, int rows, int step, int n) {
        Schema schema = Schema.of("x", Type.of(DType.F32, 4, (positions - 1) * step + 5, 3));
        Node patches = Views.transpose(
                Views.windows(Views.windows(Node.input(0, schema.type(0)), 0, 3, 1, 2, 1), 1, positions, step, 3, 2),
                0,
                1,
                3,
                4,
                2);
        Node weights = Node.constant(Kernels.tensor(Type.of(DType.F32, 18, n), false, random));
        Node product = Node.of(
                new Op.MatMul(1, 3 * positions, 18, n), Type.of(DType.F32, 3, positions, n), List.of(patches, weights));
        Program program = Program.of(List.of(product.abs()));

        assertThat(new CpuKernel(program, Kernels.SCALAR).passes).hasSize(1);
        assertBothFormsAgree(program, schema, Kernels.rows(schema, rows, false, random));
    }

    /** The patches have two loops over the inner axis, and neither the lines nor the columns fill their last tile. */
    @ParameterizedTest
    @CsvSource({"1, 32", "3, 45"})
    void aLargeProductUsesTheSharedRoutine(int rows, int n) {
        Random random = new Random(n);
        Schema schema = Schema.of("x", "f32[13,15,32]");
        Node patches = Node.of(
                new Op.View(0, List.of(480L, 32L, 480L, 1L)),
                Type.of(DType.F32, 11, 13, 3, 96),
                List.of(Node.input(0, schema.type(0))));
        Node weights = Node.constant(Kernels.tensor(Type.of(DType.F32, 288, n), false, random));
        Program program = Program.of(List.of(
                Node.of(new Op.MatMul(1, 143, 288, n), Type.of(DType.F32, 11, 13, n), List.of(patches, weights))));

        assertThat(new CpuKernel(program, Kernels.SCALAR).passes)
                .singleElement()
                .isInstanceOf(PanelPass.class);
        assertBothFormsAgree(program, schema, Kernels.rows(schema, rows, false, random));
    }

    private static void assertBothFormsAgree(Program program, Schema schema, List<List<Tensor>> input) {
        List<List<Tensor>> scalar = Kernels.run(program, Kernels.SCALAR, schema, input);
        assertThat(Kernels.run(program, Kernels.VECTOR, schema, input)).isEqualTo(scalar);
        for (int row = 0; row < input.size(); row++) {
            Kernels.assertClose(
                    scalar.get(row).getFirst(),
                    Interpreter.evaluate(program.outputs(), input.get(row)).getFirst(),
                    1e-5,
                    "row " + row);
        }
    }

    @Test
    void fusesBiasAndActivationIntoTheProduct() {
        Map<String, Tensor> constants = Map.of("w", Tensor.of(new float[64], 2, 32), "bias", Tensor.of(new float[32]));
        Program program = Program.of(Kernels.program("relu(x @ w + bias)", Schema.of("x", "f32[2]"), constants)
                .outputs()
                .subList(1, 2));
        assertThat(new CpuKernel(program, Tiered::of).passes).singleElement().isInstanceOf(ProductPass.class);
    }

    @Test
    void fusesAChainAndItsReductionIntoOneSweepOfTheRow() {
        Program program =
                Kernels.program("sqrt(mean(tanh(clip(x * 2, -3, 3)) ** 2))", Schema.of("x", "f32[256]"), Map.of());
        assertThat(new CpuKernel(program, Tiered::of).slots)
                .filteredOn(slot -> slot.node().type().size() > 1)
                .extracting(Slot::kind)
                .containsExactly(Slot.Kind.INPUT);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "transpose(x)",
                "transpose(x, [0, 2, 1]) + 1",
                "resize(x, [7, 40])",
                "convolve(x, hann(5))",
                "convolve(x, hann(30))",
                "var(x, axis=[1, 2])",
                "sum(x, axis=1)",
                "sum(concat([x, x, x]))",
                "x[:, [3, -1, 0], ::2]",
                "reshape(x[:, 1:], [-1, 9])",
                "topk(x, 36)",
                "i64(x * 100) @ i64(transpose(x[0]))",
                "std(x - mean(x, axis=-1, keepdims=True), axis=0)"
            })
    void movesAndFoldsTensors(String expression) {
        check(expression, Schema.of("x", "f32[2,19,36]"), Map.of(), 2, 1e-5);
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOOR_DIV", "MOD"})
    void dividesIntegersExactlyThroughFloats(Fn fn) {
        long[] edges = {0, 1, -1, 2, -2, 7, 46_341, 1 << 30, Integer.MAX_VALUE, -Integer.MAX_VALUE, Integer.MIN_VALUE};
        Type type = Type.of(DType.I32, 4099);
        int pairs = edges.length * edges.length;
        List<Tensor> row = List.of(
                Tensor.ofLongs(type, i -> i < pairs ? edges[i / edges.length] : random.nextInt()),
                Tensor.ofLongs(type, i -> i < pairs ? edges[i % edges.length] : random.nextInt() >> i % 32));
        Program program = Program.of(List.of(Node.input(0, type).apply(fn, Node.input(1, type))));

        for (Routines form : List.of(Kernels.SCALAR, Kernels.VECTOR)) {
            assertThat(Kernels.run(program, form, Schema.of("a", type).with("b", type), List.of(row)))
                    .containsExactly(Interpreter.evaluate(program.outputs(), row));
        }
    }

    @Test
    void splitsALongChainIntoSeveralLoops() {
        String chain = "x";
        for (int step = 0; step < 90; step++) {
            chain = "(" + chain + " + " + step + ") % 1000 * 3";
        }
        check(chain, Schema.of("x", "i64[19]"), Map.of(), 3, 0);
    }

    @Test
    void worksThroughSeveralTiles() {
        check("softmax(x)[::500]", Schema.of("x", "f32[4000]"), Map.of(), 37, 1e-6);
    }
}
