package dev.millrace.perf.gpu;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Rows;
import dev.millrace.engine.data.Tensor;
import dev.millrace.perf.TensorCase;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** The case {@code cuda-spectrum}: the bands of {@code spectrum}, then a dense network. The CPU lanes give the reference. */
final class Classifier {
    /** The width of the filter bank's output, and then of each layer's. */
    static final List<Integer> WIDTHS = List.of(TensorCase.BANDS, 256, 128, 10);

    private static final double TOLERANCE = 1e-3;

    final TensorCase data = new TensorCase("spectrum");
    final List<float[]> weights = new ArrayList<>(List.of(TensorCase.filterBank()));

    private final Rows input = Rows.of("x", data.input, data.width).offHeap();
    private final float[] expected;

    Classifier() {
        Random random = new Random(3);
        for (int layer = 1; layer < WIDTHS.size(); layer++) {
            float[] matrix = new float[WIDTHS.get(layer - 1) * WIDTHS.get(layer)];
            for (int i = 0; i < matrix.length; i++) {
                matrix[i] = (float) random.nextGaussian(0, 1 / Math.sqrt(WIDTHS.get(layer - 1)));
            }
            weights.add(matrix);
        }
        try (Millrace engine = Millrace.start()) {
            expected = classify(engine, "cpu", 1);
        }
    }

    /** The results of the last pass. */
    float[] classify(Millrace engine, String device, int passes) {
        Pipeline pipeline = Pipeline.named("cuda-spectrum");
        for (int i = 0; i < WIDTHS.size(); i++) {
            pipeline.constant("w" + i, Tensor.of(weights.get(i), weights.get(i).length / WIDTHS.get(i), WIDTHS.get(i)));
        }
        Flow flow = GpuContender.repeated(pipeline, input, passes)
                .map("result", "softmax(relu(relu(log(power_spectrum(x * hann(1024)) @ w0) @ w1) @ w2) @ w3)")
                .on(device);
        FloatBuffer results = FloatBuffer.allocate(data.rows * WIDTHS.getLast());
        GpuContender.results(engine, flow, device)
                .doOnNext(part -> (results.hasRemaining() ? results : results.clear()).put(part))
                .blockLast();
        return results.array();
    }

    void verify(float[] results) {
        if (results.length != expected.length
                || !IntStream.range(0, expected.length)
                        .allMatch(i -> Math.abs(results[i] - expected[i]) <= TOLERANCE)) {
            throw new IllegalStateException("cuda-spectrum: the results are not those of the CPU");
        }
    }
}
