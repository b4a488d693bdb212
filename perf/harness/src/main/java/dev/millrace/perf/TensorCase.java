package dev.millrace.perf;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The cases that turn rows of f32 into rows of f32: their seeded input, and the answer in plain f64 arithmetic. */
public final class TensorCase {
    public static final int CHAIN_WIDTH = 256;
    public static final int FRAME = 1024;
    public static final int BINS = FRAME / 2 + 1;
    public static final int BANDS = 40;

    private static final int INPUT_MIB = Integer.getInteger("perf.input-mib", 16);
    private static final int ROWS_CHECKED = 64;
    private static final double TOLERANCE = 1e-4;

    public final String name;
    public final int width;
    public final int resultWidth;
    public final int rows;
    public final float[] input;

    /** Every pass writes its results here, in row order. */
    public final float[] results;

    public TensorCase(String name) {
        this.name = name;
        width = isSpectrum() ? FRAME : CHAIN_WIDTH;
        resultWidth = isSpectrum() ? BANDS : 1;
        rows = (INPUT_MIB << 20) / Float.BYTES / width;
        input = new float[rows * width];
        results = new float[rows * resultWidth];
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < input.length; i++) {
            input[i] = (float) random.nextGaussian();
        }
    }

    public boolean isSpectrum() {
        return name.equals("spectrum");
    }

    public boolean usesTanh() {
        return name.equals("chain-tanh");
    }

    /** A dense bank, by bin and then by band, so that no system can skip any of it. */
    public static float[] filterBank() {
        SplittableRandom random = new SplittableRandom(2);
        float[] bank = new float[BINS * BANDS];
        for (int i = 0; i < bank.length; i++) {
            bank[i] = random.nextFloat(0.001f, 1);
        }
        return bank;
    }

    public static double hann(int index) {
        return 0.5 - 0.5 * Math.cos(2 * Math.PI * index / FRAME);
    }

    /** A workload that does passes over this case. */
    public Workload workload(Passes passes, AutoCloseable resources) {
        return new Workload() {
            @Override
            public long run(int count) throws Exception {
                Arrays.fill(results, Float.NaN);
                passes.run(count);
                return (long) count * (isSpectrum() ? rows : input.length);
            }

            @Override
            public void verify() {
                check();
            }

            @Override
            public void close() throws Exception {
                resources.close();
            }
        };
    }

    /** Goes over the input a number of times. */
    public interface Passes {
        void run(int count) throws Exception;
    }

    /** The chain as one plain loop over some rows, for the peers that have no kernels of their own. */
    public float[] chainByHand(int firstRow, int count) {
        float[] out = new float[count];
        boolean tanh = usesTanh();
        for (int row = 0; row < count; row++) {
            float sum = 0;
            for (int i = (firstRow + row) * CHAIN_WIDTH, end = i + CHAIN_WIDTH; i < end; i++) {
                float y = Math.min(3, Math.max(-3, (input[i] - 0.1f) * 1.7f));
                float z = tanh ? (float) Math.tanh(y * y * 0.5f + y) : Math.max(0, y * y * 0.5f + y);
                sum += z * z;
            }
            out[row] = (float) Math.sqrt(sum / CHAIN_WIDTH);
        }
        return out;
    }

    /** A consumer that lays consecutive results into {@link #results}, starting again with each pass. */
    public Consumer<float[]> collector() {
        int[] at = {0};
        return part -> {
            for (int done = 0; done < part.length; ) {
                int count = Math.min(part.length - done, results.length - at[0]);
                System.arraycopy(part, done, results, at[0], count);
                done += count;
                at[0] = (at[0] + count) % results.length;
            }
        };
    }

    private void check() {
        if (IntStream.range(0, results.length).anyMatch(i -> Float.isNaN(results[i]))) {
            throw new IllegalStateException(name + ": some results were never written");
        }
        for (int sample = 0; sample < ROWS_CHECKED; sample++) {
            int row = (int) ((long) sample * (rows - 1) / (ROWS_CHECKED - 1));
            double[] expected = isSpectrum() ? spectrum(row) : new double[] {chain(row)};
            for (int i = 0; i < resultWidth; i++) {
                if (Math.abs(results[row * resultWidth + i] - expected[i]) > TOLERANCE * Math.abs(expected[i])) {
                    throw new IllegalStateException(name + ": row " + row + " has " + results[row * resultWidth + i]
                            + " in place of " + expected[i]);
                }
            }
        }
    }

    private double chain(int row) {
        return Math.sqrt(IntStream.range(row * width, (row + 1) * width)
                        .mapToDouble(i -> Math.clamp((input[i] - 0.1) * 1.7, -3, 3))
                        .map(y -> y * y * 0.5 + y)
                        .map(z -> usesTanh() ? Math.tanh(z) : Math.max(z, 0))
                        .map(z -> z * z)
                        .sum()
                / width);
    }

    private double[] spectrum(int row) {
        float[] bank = filterBank();
        double[] cosines = IntStream.range(0, FRAME)
                .mapToDouble(i -> Math.cos(2 * Math.PI * i / FRAME))
                .toArray();
        double[] windowed = IntStream.range(0, FRAME)
                .mapToDouble(i -> input[row * FRAME + i] * hann(i))
                .toArray();
        double[] bands = new double[BANDS];
        for (int bin = 0; bin < BINS; bin++) {
            double real = 0;
            double imaginary = 0;
            for (int i = 0; i < FRAME; i++) {
                real += windowed[i] * cosines[i * bin % FRAME];
                imaginary += windowed[i] * cosines[(i * bin + FRAME / 4) % FRAME];
            }
            for (int band = 0; band < BANDS; band++) {
                bands[band] += (real * real + imaginary * imaginary) * bank[bin * BANDS + band];
            }
        }
        return Arrays.stream(bands).map(Math::log).toArray();
    }
}
