package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Rows;
import dev.millrace.Sinks;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.operators.onnx.Onnx;
import dev.millrace.operators.onnx.file.ModelWriter;
import dev.millrace.yaml.PipelineFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The model step, on each runtime. */
class ModelStepTest {
    private static final Rows THREE_ROWS = Rows.of("x", new float[] {1, 1, 1, 2, 0, -1, 3, 4, 5}, 3);
    private static final double[] SCALED = {1, 2, 3, 2, 0, -3, 3, 8, 15};

    private final Millrace engine = Millrace.builder().batchRows(7).lanes(2).start();

    @TempDir
    Path folder;

    @AfterEach
    void close() {
        engine.close();
    }

    private Onnx load(ModelWriter model) {
        return Onnx.load(model.write(folder.resolve("m.onnx")));
    }

    private double[] run(Rows rows, Onnx model, String column) {
        return Models.column(engine, Models.read(rows).model(model), column);
    }

    @ParameterizedTest
    @ValueSource(strings = {"native", "onnxruntime"})
    void anyBatchAxisIsLeftOutOfTheRow(String runtime) {
        for (Object batch : List.of("rows", 1, 2, 5)) {
            Flow flow = Models.read(THREE_ROWS)
                    .model(load(Models.scaling(17, batch)).runtime(runtime));
            assertThat(flow.schema()).isEqualTo(Schema.of("x", "f32[3]").with("y", "f32[3]"));
            assertThat(Models.column(engine, flow, "y")).containsExactly(SCALED);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"native", "onnxruntime"})
    void aRowOfTheWholeShapeIsCastAndTakenAsItIs(String runtime) {
        Rows whole = Rows.of("v", new long[] {1, 1, 1, 2, 0, -1, 3, 4, 5}, 3, 3);
        Onnx model = load(Models.scaling(17, "rows"))
                .runtime(runtime)
                .input("x", "v")
                .output("v", "y")
                .output("again", "y");

        assertThat(Models.read(whole).model(model).schema())
                .isEqualTo(Schema.of("v", "f32[3,3]").with("again", "f32[3,3]"));
        assertThat(run(whole, model, "v")).containsExactly(SCALED);
        assertThat(run(whole, model, "again")).containsExactly(SCALED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"native", "onnxruntime"})
    void aBatchThatIsWrittenIntoAReshapeStillGivesEachRowItsOwnResult(String runtime) {
        ModelWriter model = new ModelWriter(17);
        String lines = model.node("Reshape", model.input("x", DType.F32, 3, 3), model.list(3, -1));
        model.output(
                "y",
                DType.F32,
                model.node(
                        "Reshape",
                        model.node("Sub", lines, model.node("ReduceMin", Map.of("axes", new int[] {1}), lines)),
                        model.list(-1, 3)));

        assertThat(run(THREE_ROWS, load(model).runtime(runtime), "y")).containsExactly(0, 0, 0, 3, 1, 0, 0, 1, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"native", "onnxruntime"})
    void integerDivisionRoundsTowardsZero(String runtime) {
        ModelWriter model = new ModelWriter(17);
        model.output("y", DType.I64, model.node("Div", model.input("x", DType.I64, 6), model.list(2, 2, -2, -2, 2, 2)));
        Rows row = Rows.of("x", new long[] {7, -7, 7, -7, -6, Long.MIN_VALUE}, 6);

        assertThat(run(row, load(model).runtime(runtime), "y")).containsExactly(3, -3, -3, 3, -3, -0x1p62);
    }

    @Test
    void anImportedModelFusesWithItsNeighbours() {
        Flow flow = Models.read(THREE_ROWS)
                .map("x", "x + 1")
                .model(load(Models.scaling(17, "rows")))
                .map("top", "max(y)");
        flow.write(Sinks.discard());

        assertThat(engine.explain(flow.pipeline()).toString()).contains("map + model + map#2");
        assertThat(Models.runtimes(flow)).containsExactly("m.onnx runs natively");
    }

    @Test
    void aBatchNormBecomesPartOfItsConvolution() {
        ModelWriter model = new ModelWriter(17);
        Function<Float, String> pair = value -> model.constant(Tensor.of(new float[] {value, value + 1}));
        String convolved = model.node(
                "Conv", model.input("x", DType.F32, "n", 1, 3), model.constant(Tensor.of(new float[] {1, 2}, 2, 1, 1)));
        model.output(
                "y",
                DType.F32,
                model.node(
                        "BatchNormalization",
                        convolved,
                        pair.apply(2f),
                        pair.apply(4f),
                        pair.apply(6f),
                        pair.apply(8f)));
        Flow flow = Models.read(THREE_ROWS).model(load(model).input("x", "reshape(x, [1, 3])"));
        flow.write(Sinks.discard());

        assertThat(engine.explain(flow.pipeline()).kernels())
                .contains("product", "= add")
                .doesNotContain("= mul");
    }

    @Test
    void aConvolutionSkipsThePositionsThatItsPoolDrops() {
        ModelWriter model = new ModelWriter(17);
        String convolved = model.node(
                "Conv",
                model.input("x", DType.F32, "n", 1, 3),
                model.constant(Tensor.of(new float[] {1, -2}, 2, 1, 1)));
        model.output(
                "y",
                DType.F32,
                model.node(
                        "MaxPool",
                        Map.of("kernel_shape", new int[] {2}, "strides", new int[] {2}),
                        model.node("Relu", convolved)));
        Flow flow = Models.read(THREE_ROWS).model(load(model).input("x", "reshape(x, [1, 3])"));
        flow.write(Sinks.discard());

        assertThat(engine.explain(flow.pipeline()).kernels())
                .contains("[2,1] @ [1,2]")
                .doesNotContain("[3,1] @");
        assertThat(run(THREE_ROWS, load(model).input("x", "reshape(x, [1, 3])"), "y"))
                .containsExactly(1, 0, 2, 0, 4, 0);
    }

    /** A running total of what a table holds at each index. */
    private Onnx totals() {
        ModelWriter model = new ModelWriter(17);
        String found = model.node(
                "Gather", model.constant(Tensor.of(new float[] {1, 10, 100})), model.input("i", DType.I64, 1));
        String total = model.node("Add", model.input("before", DType.F32, "n"), found);
        return load(model.output("found", DType.F32, found)
                .output("total", DType.F32, total)
                .output("after", DType.F32, total));
    }

    @ParameterizedTest
    @ValueSource(strings = {"native", "onnxruntime"})
    void eachKeyHasItsOwnStateAndRowsKeepTheirOrder(String runtime) {
        Random random = new Random(3);
        long[] indices = random.longs(500, 0, 3).toArray();
        List<String> keys = random.ints(500, 0, 40)
                .mapToObj(key -> "k" + key % (1 + key / 3))
                .toList();
        Map<String, Double> sums = new HashMap<>();
        double[] expected = IntStream.range(0, 500)
                .mapToDouble(row -> sums.merge(keys.get(row), Math.pow(10, (double) indices[row]), Double::sum))
                .toArray();

        Onnx model = totals().state("before", "after").by("key").runtime(runtime);
        assertThat(run(Rows.of("i", indices).and(Rows.of("key", keys)), model, "total"))
                .containsExactly(expected);
        assertThat(engine.memoryInUse()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"native", "onnxruntime"})
    void aRowThatTheModelCannotTakeIsBadAndLeavesTheStateAlone(String runtime) throws IOException {
        Rows rows = Rows.of("i", new long[] {0, 7, -1, 1});
        Onnx stateless = totals().input("before", "[0.0]").runtime(runtime);
        Onnx stateful = totals().state("before", "after").runtime(runtime);

        assertThatThrownBy(() -> run(rows, stateless, "found")).hasMessageContainingAll("bad row", "i = 7");
        Flow flow = Models.read(rows).model(stateful);
        flow.pipeline().rejects(folder.resolve("rejects.jsonl"));
        assertThat(Models.column(engine, flow, "total")).containsExactly(1, 101, 111);
        assertThat(Files.readAllLines(folder.resolve("rejects.jsonl")))
                .singleElement()
                .asString()
                .contains("model", "\"i\":7");
    }

    @Test
    void aFailedCallIsNarrowedDownToItsBadRows() {
        ModelWriter model = new ModelWriter(17);
        model.output(
                "y",
                DType.F32,
                model.node("Gather", model.constant(Tensor.of(new float[] {5, 6})), model.input("i", DType.I64, "n")));
        Flow flow = Models.read(Rows.of("i", new long[] {0, 9, 1, 1, 0, 9, 1}))
                .model(load(model).runtime("onnxruntime"));
        flow.pipeline().rejects(folder.resolve("rejects.jsonl"));

        assertThat(Models.column(engine, flow, "y")).containsExactly(5, 6, 6, 5, 6);
    }

    @Test
    void anOperatorThatIsNotCoveredGoesToOnnxRuntimeAndIsNamed() {
        ModelWriter writer = new ModelWriter(17);
        Onnx model = load(writer.output("y", DType.F32, writer.node("Hardmax", writer.input("x", DType.F32, "n", 3))));
        Flow flow = Models.read(THREE_ROWS).model(model);

        assertThat(Models.runtimes(flow)).singleElement().asString().contains("ONNX Runtime", "Hardmax is not covered");
        assertThat(Models.column(engine, flow, "y")).containsExactly(1, 0, 0, 1, 0, 0, 0, 0, 1);
        assertThat(model.describe()).contains("input   x: f32[n,3]", "output  y: f32", "Hardmax is not covered");
        assertThatThrownBy(() -> Models.read(THREE_ROWS).model(model.runtime("native")))
                .hasMessageContaining("Hardmax is not covered");
    }

    @Test
    void anOutputOfVaryingLengthIsRefusedUnlessItIsExploded() {
        ModelWriter writer = new ModelWriter(17);
        String x = writer.input("x", DType.F32, 3);
        Onnx model = load(
                writer.output("y", DType.F32, writer.node("Compress", x, writer.node("Greater", x, writer.scalar(1)))));

        assertThatThrownBy(() -> Models.read(THREE_ROWS).model(model))
                .hasMessageContainingAll("'y'", "varies", "explode");
        try (Millrace narrow = Millrace.builder().batchRows(2).start()) {
            Flow flow = Models.read(THREE_ROWS).model(model.explode()).map("both", "y * 10 + x[0]");
            assertThat(Models.column(narrow, flow, "both")).containsExactly(22, 33, 43, 53);
        }
    }

    @Test
    void mistakesInTheWiringAreNamed() {
        Onnx model = load(Models.scaling(17, "n"));
        Map.of(
                        model.input("x", "x[:2]"),
                                "is f32[n,3], so a row must hold numbers of the shape [n,3] or, with the first axis as the batch, [3]; but it is given f32[2]",
                        model.input("xx", "x"), "unknown model input 'xx'; did you mean 'x'?",
                        model.output("z", "yy"), "unknown model output 'yy'",
                        model.input("x", "x").state("x", "y"), "both 'inputs' and 'state'",
                        totals(), "'i' is i64[1], but nothing feeds it",
                        totals().input("i", "0").by("k"), "unknown column 'k'")
                .forEach((wrong, message) -> assertThatThrownBy(
                                () -> Models.read(THREE_ROWS).model(wrong))
                        .isInstanceOf(PipelineException.class)
                        .hasMessageContaining(message));
    }

    @Test
    void thePipelineFileSpellsTheSameStep() throws IOException {
        totals();
        Files.writeString(folder.resolve("p.yaml"), """
                params: {out: out.csv}
                steps:
                  - read: {generate: {rows: 4}}
                  - map: {key: i % 2}
                  - model: {path: m.onnx, inputs: {i: i // 2}, state: {before: after}, by: key, outputs: {sum: total}}
                  - write: ${out}
                """);
        engine.run(PipelineFile.load(
                        folder.resolve("p.yaml"),
                        Map.of("out", folder.resolve("out.csv").toString())))
                .await();

        assertThat(Files.readAllLines(folder.resolve("out.csv")))
                .containsExactly("i,key,sum", "0,0,1.0", "1,1,1.0", "2,0,11.0", "3,1,11.0");
    }
}
