package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random expressions, at odd widths and with NaN and infinities. A step such as {@code floor} would magnify rounding,
 * so the inner part of each uses only exact operations, and a rounding one comes last.
 */
class RandomExpressionTest {
    private static final List<String> EXACT = List.of(
            "(# + #)",
            "(# - #)",
            "(# * #)",
            "(# / #)",
            "(# // #)",
            "(# % #)",
            "(-#)",
            "abs(#)",
            "sign(#)",
            "floor(#)",
            "ceil(#)",
            "round(#)",
            "relu(#)",
            "sqrt(#)",
            "(# ** 2)",
            "minimum(#, #)",
            "maximum(#, #)",
            "clip(#, -1, 2)",
            "where(? , #, #)",
            "f16(#)",
            "f32(#)",
            "f64(#)",
            "i8(#)",
            "u8(#)",
            "i16(#)",
            "i32(#)",
            "i64(#)",
            "i32(?)",
            "max(#)",
            "argmin(#)",
            "(# + x)[::-1]",
            "transpose(# + x)[-1]",
            "min(# + m, axis=0)",
            "argmax(# + m, axis=-1)[1]",
            "(# + m)[n]",
            "concat([(# + m)[:, 1::2], (# + m)[:, ::2]], axis=1)[0]",
            "topk(# + x, 2)[..., 1]",
            "stack([# + m, m], axis=2)[..., 0]");
    private static final List<String> CONDITIONS = List.of(
            "(# < #)",
            "(# >= #)",
            "(# == #)",
            "(# != #)",
            "isnan(#)",
            "(not ?)",
            "(? and ?)",
            "(? or ?)",
            "any(?)",
            "b",
            "(# in [1, 2, -3])",
            "(s < 'b')",
            "(where(n > 0, s, 'a') == 'a')");
    private static final List<String> LAST = List.of(
            "#",
            "#",
            "#",
            "?",
            "exp(#)",
            "log(#)",
            "log1p(#)",
            "log10(#)",
            "tanh(#)",
            "erf(#)",
            "sigmoid(#)",
            "gelu(#)",
            "sin(#)",
            "cos(#)",
            "atan2(#, #)",
            "(# ** n)",
            "sum(abs(#))",
            "mean(abs(# + m), axis=0)",
            "norm(# + m, axis=1)",
            "softmax(# + x)",
            "cumsum(abs(# + x))",
            "argtopk(# + m, 2)");
    private static final List<String> LEAVES = List.of("x", "x", "y", "m", "k", "n", "v", "2", "0.5", "-3", "c");
    private static final List<DType> TYPES = List.of(
            DType.F32, DType.F32, DType.F32, DType.F64, DType.F16, DType.I64, DType.I32, DType.I16, DType.I8, DType.U8);
    private static final int[] WIDTHS = {2, 3, 5, 8, 15, 16, 17, 31, 37, 64, 67};

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("expressions", 300) / 20);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void kernelsAgreeWithTheInterpreter(int seed) {
        Random random = new Random(seed);
        for (int trial = 0; trial < 20; trial++) {
            int width = WIDTHS[random.nextInt(WIDTHS.length)];
            Schema schema = Schema.of("x", Type.of(pick(TYPES, random), width))
                    .with("y", Type.of(pick(TYPES, random), width))
                    .with("m", Type.of(pick(TYPES, random), width, width))
                    .with("k", Type.of(pick(TYPES, random), width, 1))
                    .with("v", Type.of(pick(TYPES, random)))
                    .with("n", "i32")
                    .with("b", Type.of(DType.BOOL, width))
                    .with("s", "string");
            String expression = expand(pick(LAST, random), 3, random);
            Map<String, Tensor> constants = Map.of("c", Kernels.tensor(Type.of(DType.F32, width), false, random));
            Kernels.assertAgree(
                    expression, schema, constants, Kernels.rows(schema, width < 16 ? 21 : 3, true, random), 2e-5);
        }
    }

    /** Fills each {@code #} with a number and each {@code ?} with a condition. */
    private static String expand(String form, int depth, Random random) {
        StringBuilder text = new StringBuilder();
        form.chars()
                .forEach(c -> text.append(
                        switch (c) {
                            case '#' ->
                                depth == 0 || random.nextInt(5) == 0
                                        ? pick(LEAVES, random)
                                        : expand(pick(EXACT, random), depth - 1, random);
                            case '?' -> depth == 0 ? "(v > 0)" : expand(pick(CONDITIONS, random), depth - 1, random);
                            default -> Character.toString(c);
                        }));
        return text.toString();
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
