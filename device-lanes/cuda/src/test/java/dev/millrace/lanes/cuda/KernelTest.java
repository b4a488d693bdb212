package dev.millrace.lanes.cuda;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Views;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every primitive on every type of device, at the sizes where its code changes its ways. */
@ParameterizedClass
@ValueSource(strings = {"cpu", "cuda"})
final class KernelTest {
    private final Device device;

    KernelTest(String type) {
        device = Rigs.open(type);
    }

    @AfterEach
    void close() {
        device.close();
    }

    private void check(Type x, int rows, boolean extremes, String... expressions) {
        new Oracle(device, Schema.of("x", x), rows, extremes).check(Map.of(), expressions);
    }

    @ParameterizedTest
    @ValueSource(strings = {"i32", "i64", "f32", "f64"})
    void appliesEveryFunction(String name) {
        Type type = Type.of(DType.parse(name), 37);
        Node a = Node.input(0, type);
        Node b = Node.input(1, type);
        boolean floats = type.element().isFloat();
        Map<String, Node> outputs = new LinkedHashMap<>();
        BiConsumer<String, Node[]> apply = (names, others) ->
                Stream.of(names.split(" ")).forEach(fn -> outputs.put(fn, a.apply(Fn.valueOf(fn), others)));
        apply.accept("NEG ABS " + (floats ? "SQRT RINT EXP LOG LOG1P SIN COS TANH ERF" : "NOT"), new Node[0]);
        apply.accept(
                "ADD SUB MUL MIN MAX MOD POW LT LE EQ NE "
                        + (floats ? "DIV ATAN2" : "FLOOR_DIV AND OR XOR SHIFT_LEFT SHIFT_RIGHT"),
                new Node[] {b});
        outputs.put("SELECT", a.lt(b).not().select(a, b));
        if (floats) {
            outputs.put("FMA", a.fma(b, a));
            outputs.put(
                    "BITCAST",
                    a.bitcast(type.element() == DType.F32 ? DType.I32 : DType.I64)
                            .bitcast(type.element()));
        }
        new Oracle(device, Schema.of("a", type).with("b", type), 9, true).check(outputs);
    }

    @Test
    void castsBetweenAllTypes() {
        List<DType> types = Stream.of(DType.values()).filter(DType::isNumeric).toList();
        Schema schema = Schema.empty();
        Map<String, Node> outputs = new LinkedHashMap<>();
        for (DType from : types) {
            Node input = Node.input(schema.size(), Type.of(from, 11));
            schema = schema.with(from.toString(), input.type());
            types.stream()
                    .filter(to -> to != DType.BOOL && to != from)
                    .forEach(to -> outputs.put(from + " to " + to, input.cast(to)));
        }
        new Oracle(device, schema, 5, true).check(outputs);
    }

    @ParameterizedTest
    @CsvSource({"f32,1", "f64,31", "i32,33", "f32,70", "i64,2100", "f32,2100"})
    void foldsScansAndRanks(String type, int length) {
        Type x = Type.of(DType.parse(type), 2, length);
        String[] exact = {
            "max(x, axis=1)",
            "min(x, axis=0)",
            "argmax(x)",
            "argmin(x, axis=1)",
            "any(x > 2)",
            "argtopk(x, " + Math.min(length, 4) + ")"
        };
        check(x, 3, true, exact);
        check(
                x,
                2,
                false,
                "sum(x)",
                "sum(x * x, axis=1)",
                "var(x, axis=0)",
                "cumsum(x)",
                "softmax(x)",
                "argmax(x, axis=1)");
    }

    @Test
    void runsTheComposedFunctions() {
        check(Type.of(DType.F32, 2, 70), 3, true, "median(x)", "quantile(x[:, :9], [0.1, 1], axis=1)");
        check(
                Type.of(DType.F32, 12, 5),
                3,
                false,
                "envelope(x)",
                "nms(concat([x[:, :2], x[:, :2] + 5], axis=1), x[:, 4], 0.2, 6)");
        check(Type.of(DType.I32), 9, false, "hour(timestamp(i64(x) * 1234567891234567), 'Europe/Oslo')");
    }

    @ParameterizedTest
    @CsvSource({"f32,1", "f64,2", "f32,7", "f64,60", "f32,97", "f32,1024", "f64,1600"})
    void transformsAnyLength(String type, int length) {
        check(
                Type.of(DType.parse(type), 2, length),
                length > 100 ? 1 : 3,
                false,
                "rfft(x)",
                "power_spectrum(x[1] * 2)");
    }

    @ParameterizedTest
    @CsvSource({"f32,1,1,1", "f32,3,7,4", "f32,5,33,1", "f32,4,4,4", "f64,2,9,17", "i32,2,3,5"})
    void multipliesMatrices(String name, int m, int k, int n) {
        DType type = DType.parse(name);
        Random random = new Random(k);
        Map<String, Tensor> constants = Map.of(
                "w", Oracle.draw(Type.of(type, k, n), false, random),
                "t", Oracle.draw(Type.of(type, n, k), false, random),
                "ws", Oracle.draw(Type.of(type, 2, k, n), false, random));
        new Oracle(device, Schema.of("a", Type.of(type, 2, m, k)).with("b", Type.of(type, k, n)), 3, false)
                .check(
                        constants,
                        "a @ w",
                        "relu(a[0] @ transpose(t) + 1) @ t",
                        "a @ b",
                        "w @ transpose(w) + a[0, 0, 0]",
                        "w @ t * a[0, 0, 0]",
                        "a @ ws",
                        "t @ (b + 1)",
                        "a[1, 0] @ w[:, ::-1]",
                        "a * 2",
                        "(a * 2) @ w");
    }

    /** As a convolution has them: overlapping patches, and weights whose first axes together are the inner one. */
    @Test
    void multipliesOperandsOfAnyShape() {
        Node x = Node.input(0, Type.of(DType.F32, 2, 9));
        Node patches = Views.swapLastAxes(Views.transpose(Views.slide(x, 3), 1, 0, 2));
        Node weights = Node.constant(Oracle.draw(Type.of(DType.F32, 3, 2, 5), false, new Random(1)));
        Node product = Node.of(new Op.MatMul(1, 7, 6, 5), Type.of(DType.F32, 7, 5), List.of(patches, weights));
        new Oracle(device, Schema.of("x", x.type()), 3, false).check(Map.of("patches by weights", product));
        check(Type.of(DType.F32, 5, 7), 3, false, "x @ transpose(x)", "transpose(x) @ x[:, ::2]");
    }

    @Test
    void movesElements() {
        check(
                Type.of(DType.F32, 2, 5, 6),
                4,
                false,
                "x",
                "transpose(x) + 1",
                "reshape(transpose(x + 2), [-1])[3::7]",
                "resize(x, [7, 4])",
                "convolve(x * x, hann(4))",
                "concat([x, x + 1, x[:, :2]], axis=1)",
                "x[:, [3, -1, 0], ::2]",
                "(x + 3)[::-1] - (x + 3)",
                "stack([x[0], x[1] * 2], axis=2)",
                "x[i32(x[0, 0, 0])]",
                "f16(x)[1]",
                "topk(x, 3)",
                "hann(5)",
                "x - mean(x, axis=1, keepdims=True)");
    }

    @Test
    void comparesAndSelectsStrings() {
        new Oracle(device, Schema.of("s", "string").with("t", "string").with("when", "timestamp"), 40, false)
                .check(
                        Map.of(),
                        "s < t",
                        "s >= 'm'",
                        "t in ['', 'é', 'absent']",
                        "where(s == 'a', t, '*/ \"')",
                        "where(s > t, s, t) != 'z'",
                        "when > '1970-01-01'");
    }

    @Test
    void splitsADeepChainAndBindsManyColumns() {
        Node value = Node.input(0, Type.of(DType.I64, 3));
        Map<String, Node> outputs = new LinkedHashMap<>();
        for (int step = 1; step <= 700; step++) {
            value = value.mul(3).add(value.like(step));
            if (step > 660) {
                outputs.put("step " + step, value);
            }
        }
        new Oracle(device, Schema.of("x", value.type()), 2, true).check(outputs);
    }

    /** Values that are shared, viewed and folded at random, which tries the choice of kernels and of scratch space. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void agreesOnRandomPrograms(int seed) {
        Random random = new Random(seed);
        int side = random.nextInt(2, 9);
        Type type = Type.of(DType.I64, side, side);
        List<Node> nodes =
                new ArrayList<>(List.of(Node.input(0, type), Node.constant(Oracle.draw(type, false, random))));
        while (nodes.size() < 40) {
            Node a = nodes.get(nodes.size() - 1 - random.nextInt(2));
            Node b = nodes.get(random.nextInt(nodes.size()));
            nodes.add(
                    switch (random.nextInt(8)) {
                        case 0 -> Views.swapLastAxes(a).sub(b);
                        case 1 -> a.reduce(Fn.ADD, 0, 1).add(b);
                        case 2 -> Views.slice(Views.concat(List.of(a, b), 1), 1, 1, side, 2);
                        case 3 ->
                            a.gather(b.apply(Fn.MOD, b.like(type.size() + 1)).cast(DType.I32));
                        case 4 -> Node.of(new Op.Scan(), type, List.of(a));
                        case 5 ->
                            Views.slice(Views.slide(Views.reshape(a, Shape.of(type.size())), side), 0, 0, side, 1)
                                    .mul(b);
                        default -> a.apply(Fn.XOR, b).add(nodes.getFirst());
                    });
        }
        Map<String, Node> outputs = new LinkedHashMap<>();
        IntStream.of(39, 38, 25, 10).forEach(i -> outputs.put("node " + i + " of seed " + seed, nodes.get(i)));
        new Oracle(device, Schema.of("x", type), 7, false).check(outputs);
    }
}
