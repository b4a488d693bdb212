package dev.millrace.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.millrace.Millrace;
import dev.millrace.yaml.PipelineFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExamplesTest {
    private final Millrace engine = Millrace.start();

    @AfterEach
    void close() {
        engine.close();
    }

    @Test
    void findsTheSimulatedTones() {
        assertThat(LoudestTone.tones(engine, LoudestTone.simulated())
                        .map(tone -> tone.sensor() + " " + tone.hz())
                        .collectList()
                        .block())
                .containsExactly("pump 50.0", "fan 120.0", "pump 50.0", "fan 120.0");
    }

    @Test
    void bothSpellingsOfTheSpeechPipelineMeasureAKnownTone(@TempDir Path folder) throws IOException {
        Files.write(folder.resolve("tone.wav"), wav(0.5));
        Files.write(folder.resolve("whisper.wav"), wav(0.01));
        Function<String, Map<String, String>> into =
                name -> Map.of("input", folder + "/*.wav", "output", folder + "/" + name);
        engine.run(SpeechFeatures.pipeline(into.apply("java.csv"))).await();
        engine.run(PipelineFile.load(Path.of("speech-features.yaml"), into.apply("yaml.csv")))
                .await();

        assertThat(folder.resolve("java.csv")).hasSameTextualContentAs(folder.resolve("yaml.csv"));
        assertThat(Files.readAllLines(folder.resolve("java.csv")).subList(1, 8)).allSatisfy(line -> {
            String[] cells = line.split(",", -1);
            assertThat(cells[0]).isEqualTo("tone.wav");
            assertThat(Double.parseDouble(cells[1])).isCloseTo(0.5 / Math.sqrt(2), within(1e-4));
            assertThat(Double.parseDouble(cells[2])).isCloseTo(1, within(1e-4));
            assertThat(Double.parseDouble(cells[3])).isCloseTo(20 * Math.log10(0.5 * 256 / 4), within(1e-3));
        });
    }

    @Test
    void findsTheOneIncidentInASeries(@TempDir Path folder) throws IOException {
        Files.write(
                folder.resolve("pump.csv"),
                Stream.concat(
                                Stream.of("timestamp,value"),
                                IntStream.range(0, 3000)
                                        .mapToObj(i -> Instant.ofEpochSecond(300L * i) + ","
                                                + (i == 2400 || i == 2403 ? 90 : 20 + i % 7)))
                        .toList());
        engine.run(PipelineFile.load(
                        Path.of("anomalies.yaml"),
                        Map.of("input", folder + "/pump.csv", "output", folder + "/found.csv")))
                .await();
        assertThat(Files.readAllLines(folder.resolve("found.csv")))
                .hasSize(2)
                .last()
                .asString()
                .startsWith("1970-01-09T08:00:00Z,1970-01-09T10:15:00Z,pump.csv,2,");
    }

    /** 1,024 samples of a sine that makes 16 turns in a frame. */
    private static byte[] wav(double amplitude) {
        ByteBuffer bytes = ByteBuffer.allocate(44 + 2048)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put("RIFF".getBytes(UTF_8))
                .putInt(36 + 2048)
                .put("WAVEfmt ".getBytes(UTF_8))
                .putInt(16)
                .putShort((short) 1)
                .putShort((short) 1)
                .putInt(8000)
                .putInt(16_000)
                .putShort((short) 2)
                .putShort((short) 16)
                .put("data".getBytes(UTF_8))
                .putInt(2048);
        IntStream.range(0, 1024)
                .forEach(i -> bytes.putShort((short) Math.round(32_768 * amplitude * Math.sin(2 * Math.PI * i / 16))));
        return bytes.array();
    }
}
