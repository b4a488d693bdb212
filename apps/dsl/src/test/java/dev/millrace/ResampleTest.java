package dev.millrace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.millrace.engine.error.PipelineException;
import dev.millrace.yaml.PipelineFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResampleTest {
    record Sample(long key, double x) {}

    private static List<Sample> collect(Flow flow, int batchRows) {
        try (Millrace engine = Engines.with(2, batchRows)) {
            return engine.flux(flow, Sample.class).collectList().block(Engines.PATIENCE);
        }
    }

    @Test
    void givesWhatSciPyGives() {
        Flow flow = Engines.count(5).map("x", "i + 1").map("key", "i").resample(Resampling.of("x", 3, 2));
        List<Sample> got = collect(flow, 2);
        assertThat(got.stream().mapToDouble(Sample::x).toArray())
                .containsExactly(
                        new double[] {
                            1.000606173554,
                            1.561482453465,
                            2.499245029914,
                            3.001818520661,
                            3.313848590906,
                            4.898577294170,
                            5.003030867769,
                            1.615447449470
                        },
                        within(1e-11));
        assertThat(got).extracting(Sample::key).containsOnly(4L);
    }

    @Test
    void takesTheOldRateFromAWavHeader(@TempDir Path folder) throws IOException {
        Path sound = Files.write(folder.resolve("in.wav"), BinaryFilesTest.wav(1, 1, 2, 8, "0080004000800040"));
        Flow samples = Pipeline.named("sound").read(Sources.file(sound).rateFromHeader());
        Path steps = Files.writeString(
                folder.resolve("steps.yaml"), "steps: [{resample: {column: sample, up: 24000, down: header}}]");
        assertThat(samples.headerRate()).isEqualTo(8000);
        assertThat(Engines.rows(PipelineFile.include(samples, steps, Map.of()))).hasSize(12);
        assertThatThrownBy(() -> PipelineFile.include(Engines.count(1), steps, Map.of()))
                .hasMessageContainingAll("steps.yaml:1", "needs rows from WAV files");
    }

    @ParameterizedTest
    @CsvSource({"1, 3", "2, 1", "16000, 44100", "7, 5"})
    void eachKeysToneKeepsItsShapeWhateverTheBatches(int up, int down) {
        Flow flow = Engines.count(30_000)
                .map("key", "i % 3")
                .map("x", "sin(i // 3 * 0.01 * (key + 1))")
                .resample(Resampling.of("x", up, down).by("key"));
        List<Sample> whole = collect(flow, 1 << 16);
        assertThat(collect(flow, 50)).isEqualTo(whole);
        for (long key : new long[] {0, 1, 2}) {
            double[] tone = whole.stream()
                    .filter(sample -> sample.key() == key)
                    .mapToDouble(Sample::x)
                    .toArray();
            assertThat(tone).hasSize(Math.ceilDiv(10_000 * up, down));
            assertThat(IntStream.range(30, tone.length - 30)
                            .mapToDouble(m -> Math.abs(tone[m] - Math.sin(0.01 * (key + 1) * m * down / up)))
                            .max()
                            .orElseThrow())
                    .isLessThan(0.002);
        }
    }

    @Test
    void channelsAreResampledApart() {
        Flow signal = Engines.count(100).map("x", "f32(sin(i))");
        assertThat(Engines.rows(signal.map("x", "[1, -1] * x")
                        .resample(Resampling.of("x", 2, 3))
                        .map("x", "-x[1]")))
                .isEqualTo(Engines.rows(signal.resample(Resampling.of("x", 2, 3))))
                .hasSize(67);
    }

    @Test
    void timeWaitsForTheTailOfAKeyThatFellSilent() {
        Flow counts = Engines.count(200)
                .map("key", "i // 100")
                .map("t", "timestamp(i * 1000000000)")
                .map("x", "1.0")
                .time("t", Duration.ZERO)
                .resample(Resampling.of("x", 2, 1).by("key"))
                .window(Windows.tumble(Duration.ofSeconds(100)).compute("n", "count()"))
                .select("n");
        assertThat(Engines.rows(counts)).containsExactly("200", "200");
    }

    @ParameterizedTest
    @CsvSource({"0, 1, at least 1", "44100, 44101, two steps"})
    void refusesRatios(int up, int down, String message) {
        assertThatThrownBy(() -> Engines.count(1).resample(Resampling.of("i", up, down)))
                .isInstanceOf(PipelineException.class)
                .hasMessageContaining(message);
    }

    @Test
    void explodesColumnsInLockstepWithTheirPositions() {
        Flow rows = Engines.count(2).map("a", "[1, 2, 3] * (i + 1)").map("b", "[[0, 1], [2, 3], [4, 5]] + i");
        assertThat(Engines.rows(rows.explode(List.of("a", "b"), "at")))
                .containsExactly(
                        "0 1 [0, 1] 0", "0 2 [2, 3] 1", "0 3 [4, 5] 2", "1 2 [1, 2] 0", "1 4 [3, 4] 1", "1 6 [5, 6] 2");
        assertThatThrownBy(() -> rows.map("b", "b[1:]").explode("a", "b")).hasMessageContaining("one length");
        assertThatThrownBy(() -> rows.explode(List.of("a"), "i")).hasMessageContaining("there is one already");
    }
}
