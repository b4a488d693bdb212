package dev.millrace.perf.jtransforms;

import static dev.millrace.perf.TensorCase.BANDS;
import static dev.millrace.perf.TensorCase.BINS;
import static dev.millrace.perf.TensorCase.FRAME;

import dev.millrace.perf.Contender;
import dev.millrace.perf.TensorCase;
import dev.millrace.perf.Workload;
import dev.millrace.perf.reactor.ParallelChunks;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jtransforms.fft.FloatFFT_1D;

/** JTransforms in a parallel Flux, with the filter bank in either of two loops that the JIT compiler vectorises. */
public final class JTransformsContender implements Contender {
    private final FloatFFT_1D fft = new FloatFFT_1D(FRAME);
    private final float[] window = new float[FRAME];
    private final float[][] bank = new float[BINS][];

    public JTransformsContender() {
        float[] flat = TensorCase.filterBank();
        Arrays.setAll(bank, bin -> Arrays.copyOfRange(flat, bin * BANDS, (bin + 1) * BANDS));
        IntStream.range(0, FRAME).forEach(i -> window[i] = (float) TensorCase.hann(i));
    }

    @Override
    public Map<String, Callable<Workload>> configurations(String system, String benchmark) {
        TensorCase data = new TensorCase(benchmark);
        Map<String, Callable<Workload>> all = new LinkedHashMap<>();
        for (int rows : ParallelChunks.CHUNK_ROWS) {
            all.put(
                    "chunks of " + rows + ", along bands",
                    () -> ParallelChunks.workload(data, rows, (first, count) -> alongBands(data.input, first, count)));
            all.put(
                    "chunks of " + rows + ", along frames",
                    () -> ParallelChunks.workload(data, rows, (first, count) -> alongFrames(data.input, first, count)));
        }
        return all;
    }

    private float[] alongBands(float[] input, int firstRow, int rows) {
        float[] out = new float[rows * BANDS];
        float[] frame = new float[FRAME];
        float[] power = new float[BINS];
        float[] bands = new float[BANDS];
        for (int row = 0; row < rows; row++) {
            power(input, firstRow + row, frame, power);
            Arrays.fill(bands, 0);
            for (int bin = 0; bin < BINS; bin++) {
                addScaled(bands, bank[bin], power[bin]);
            }
            for (int band = 0; band < BANDS; band++) {
                out[row * BANDS + band] = (float) Math.log(bands[band]);
            }
        }
        return out;
    }

    private float[] alongFrames(float[] input, int firstRow, int rows) {
        float[] frame = new float[FRAME];
        float[] power = new float[BINS];
        float[][] byBin = new float[BINS][rows];
        for (int row = 0; row < rows; row++) {
            power(input, firstRow + row, frame, power);
            for (int bin = 0; bin < BINS; bin++) {
                byBin[bin][row] = power[bin];
            }
        }
        float[] out = new float[rows * BANDS];
        for (int band = 0; band < BANDS; band++) {
            float[] totals = new float[rows];
            for (int bin = 0; bin < BINS; bin++) {
                addScaled(totals, byBin[bin], bank[bin][band]);
            }
            for (int row = 0; row < rows; row++) {
                out[row * BANDS + band] = (float) Math.log(totals[row]);
            }
        }
        return out;
    }

    private static void addScaled(float[] totals, float[] values, float factor) {
        for (int i = 0; i < totals.length; i++) {
            totals[i] = Math.fma(values[i], factor, totals[i]);
        }
    }

    /** JTransforms packs the real value of the last bin into the unused imaginary part of the first. */
    private void power(float[] input, int row, float[] frame, float[] power) {
        System.arraycopy(input, row * FRAME, frame, 0, FRAME);
        for (int i = 0; i < FRAME; i++) {
            frame[i] *= window[i];
        }
        fft.realForward(frame);
        power[0] = frame[0] * frame[0];
        power[BINS - 1] = frame[1] * frame[1];
        for (int bin = 1; bin < BINS - 1; bin++) {
            power[bin] = frame[2 * bin] * frame[2 * bin] + frame[2 * bin + 1] * frame[2 * bin + 1];
        }
    }
}
