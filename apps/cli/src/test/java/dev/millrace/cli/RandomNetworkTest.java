package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Rows;
import dev.millrace.engine.data.Shape;
import dev.millrace.operators.onnx.Onnx;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The two runtimes agree, whatever the network and the size of the batches. */
class RandomNetworkTest {
    private static final int ROWS = 11;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("networks", 80));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void importedNetworksMatchOnnxRuntime(int seed, @TempDir Path folder) {
        RandomNetwork network = new RandomNetwork(seed);
        Onnx model = Onnx.load(network.write(folder.resolve("random.onnx")));
        Random random = new Random(seed);
        float[] input = new float[ROWS * Shape.of(network.rowShape).size()];
        IntStream.range(0, input.length).forEach(i -> input[i] = (float) random.nextGaussian());
        Rows rows = Rows.of("x", input, network.rowShape);

        try (Millrace engine =
                Millrace.builder().batchRows(seed % 2 == 0 ? 64 : 4).start()) {
            Flow imported = Models.read(rows).model(model.runtime("native"));
            Flow delegated = Models.read(rows).model(model.runtime("onnxruntime"));
            double[] expected = Models.column(engine, delegated, "y");
            double scale = 1 + DoubleStream.of(expected).map(Math::abs).max().orElseThrow();

            assertThat(imported.schema()).isEqualTo(delegated.schema());
            assertThat(Models.column(engine, imported, "y"))
                    .as("%s in opset %d", network.layers, network.opset)
                    .containsExactly(expected, within(2e-4 * scale));
        }
    }
}
