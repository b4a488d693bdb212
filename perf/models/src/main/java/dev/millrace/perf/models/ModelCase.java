package dev.millrace.perf.models;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.ir.Interpreter;
import dev.millrace.engine.ir.Node;
import dev.millrace.operators.onnx.file.ModelFile;
import dev.millrace.operators.onnx.file.ModelWriter;
import dev.millrace.operators.onnx.file.Port;
import dev.millrace.operators.onnx.lowering.Importer;
import dev.millrace.perf.TensorCase;
import dev.millrace.perf.Workload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A model with seeded input. Every system must match the same reference, which the plain interpreter computes for a
 * sample of the rows.
 */
public final class ModelCase {
    public static final List<String> NAMES = List.of("mlp", "digits", "voice");

    /** The rows of the stateful case take turns among this many keys. */
    public static final int KEYS = 256;

    public static final String STATE_INPUT = "state";
    public static final String STATE_OUTPUT = "stateN";
    public static final Type STATE = Type.of(DType.F32, 2, 1, 128);

    private static final String FOLDER_VARIABLE = "MILLRACE_MODELS";
    private static final int[] MLP_LAYERS = {256, 256, 128, 10};
    private static final double TOLERANCE = 1e-3;

    public final Path model;
    public final String inputName;
    public final String outputName;
    public final int[] rowShape;
    public final int rows;
    public final float[] input;

    /** The results in row order: of the last pass, or with state of the first, which starts from zeros. */
    public final float[] results;

    private final String name;
    private final ModelFile file;
    private final SortedMap<Integer, Tensor> expected = new TreeMap<>();

    public ModelCase(String name) {
        this.name = name;
        model = hasOpenBatch()
                ? mlp()
                : trained(isStateful() ? "silero-vad/silero_vad_openvino_16k.onnx" : "mnist-8/model.onnx");
        file = ModelFile.read(model);
        Port port = file.inputs().sequencedValues().getFirst();
        inputName = port.name();
        outputName = file.outputs().sequencedKeySet().getFirst();
        rowShape = IntStream.range(1, port.rank()).map(port::length).toArray();
        rows = hasOpenBatch() ? 16_384 : 4096;
        input = new float[rows * Shape.of(rowShape).size()];
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < input.length; i++) {
            input[i] = isStateful()
                    ? sound(i, random)
                    : hasOpenBatch() ? (float) random.nextGaussian() : random.nextFloat();
        }
        computeReference();
        results = new float[rows * requireNonNull(expected.get(0)).type().size()];
    }

    public boolean hasOpenBatch() {
        return name.equals("mlp");
    }

    public boolean isStateful() {
        return name.equals("voice");
    }

    /** A buzz with some noise, whose pitch changes from row to row, so that the detector's answers vary. */
    private float sound(int index, SplittableRandom random) {
        int period = 60 + index / rowShape[0] % 97;
        return 0.3f * (index % period) / period - 0.15f + 0.01f * (float) random.nextGaussian();
    }

    private static Path trained(String relative) {
        Path path = Path.of(System.getenv().getOrDefault(FOLDER_VARIABLE, "../shared/data/models"), relative);
        if (!Files.isRegularFile(path)) {
            throw new IllegalStateException("the trained model " + path + " is absent; set " + FOLDER_VARIABLE
                    + " to a folder that holds " + relative);
        }
        return path;
    }

    private static Path mlp() {
        SplittableRandom random = new SplittableRandom(2);
        ModelWriter mlp = new ModelWriter(17);
        int width = MLP_LAYERS[0];
        String x = mlp.input("x", DType.F32, "rows", width);
        x = mlp.node(
                "Sub", x, mlp.constant(Tensor.ofDoubles(Type.of(DType.F32, width), _ -> random.nextDouble(-0.2, 0.2))));
        x = mlp.node(
                "Mul", x, mlp.constant(Tensor.ofDoubles(Type.of(DType.F32, width), _ -> random.nextDouble(0.8, 1.2))));
        for (int layer = 1; layer < MLP_LAYERS.length; layer++) {
            double scale = Math.sqrt(2.0 / MLP_LAYERS[layer - 1]);
            Function<Type, String> weights =
                    type -> mlp.constant(Tensor.ofDoubles(type, _ -> scale * random.nextGaussian()));
            x = mlp.node(
                    "Gemm",
                    x,
                    weights.apply(Type.of(DType.F32, MLP_LAYERS[layer - 1], MLP_LAYERS[layer])),
                    weights.apply(Type.of(DType.F32, MLP_LAYERS[layer])));
            x = mlp.node(layer < MLP_LAYERS.length - 1 ? "Relu" : "Softmax", x);
        }
        try {
            Path path = Files.createTempFile("mlp", ".onnx");
            path.toFile().deleteOnExit();
            return mlp.output("result", DType.F32, x).write(path);
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
    }

    /** Follows the first key and the last through a pass. */
    private void computeReference() {
        Type rowType = new Type(DType.F32, Shape.of(rowShape).splice(0, 0, 1));
        List<String> outputs = isStateful() ? List.of(outputName, STATE_OUTPUT) : List.of(outputName);
        Importer graph = new Importer(
                file, Map.of(inputName, Node.input(0, rowType), STATE_INPUT, Node.input(1, STATE)), outputs);
        for (int key : new int[] {0, KEYS - 1}) {
            Tensor state = Tensor.ofDoubles(STATE, _ -> 0);
            for (int row = key; row < rows; row += KEYS) {
                int start = row * rowType.size();
                List<Tensor> values = Interpreter.evaluate(
                        outputs.stream().map(graph::value).toList(),
                        List.of(Tensor.ofDoubles(rowType, i -> input[start + i]), state));
                expected.put(row, values.getFirst());
                state = values.getLast();
            }
        }
    }

    /** A workload that does passes over this case. */
    public Workload workload(TensorCase.Passes passes, AutoCloseable resources) {
        return new Workload() {
            @Override
            public long run(int count) throws Exception {
                Arrays.fill(results, Float.NaN);
                passes.run(count);
                return (long) count * rows;
            }

            @Override
            public void verify() {
                if (IntStream.range(0, results.length).anyMatch(i -> Float.isNaN(results[i]))) {
                    throw new IllegalStateException(name + ": some results were never written");
                }
                expected.forEach(ModelCase.this::check);
            }

            @Override
            public void close() throws Exception {
                resources.close();
            }
        };
    }

    /** The tolerance is relative to the row's largest result, as sums cancel. */
    private void check(int row, Tensor reference) {
        int width = reference.type().size();
        double scale = IntStream.range(0, width)
                .mapToDouble(i -> Math.abs(reference.getDouble(i)))
                .max()
                .orElseThrow();
        for (int i = 0; i < width; i++) {
            if (Math.abs(results[row * width + i] - reference.getDouble(i)) > TOLERANCE * scale) {
                throw new IllegalStateException(name + ": row " + row + " has " + results[row * width + i]
                        + " in place of " + reference.getDouble(i));
            }
        }
    }
}
