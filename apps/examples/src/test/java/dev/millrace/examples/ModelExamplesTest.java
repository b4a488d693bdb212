package dev.millrace.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.millrace.Millrace;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.operators.onnx.file.ModelWriter;
import dev.millrace.yaml.PipelineFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** Runs the examples with small models that have the inputs and outputs of the trained ones. */
class ModelExamplesTest {
    @TempDir
    Path folder;

    @Test
    void readsDigitsFromBytes() {
        // The score of a digit is the brightness of the line with its number.
        ModelWriter model = new ModelWriter(13);
        String pixels = model.node("Flatten", model.input("Input3", DType.F32, 1, 1, 28, 28));
        String lines =
                model.constant(Tensor.ofDoubles(Type.of(DType.F32, 784, 10), i -> i / 10 / 28 == i % 10 ? 1 : 0));
        Path network = model.output("Plus214_Output_0", DType.F32, model.node("MatMul", pixels, lines))
                .write(folder.resolve("m.onnx"));
        Flux<byte[]> images = Flux.just(7, 0, 3).map(line -> {
            byte[] image = new byte[784];
            image[28 * line] = (byte) 255;
            return image;
        });

        try (Millrace engine = Millrace.start()) {
            List<DigitReader.Guess> guesses =
                    DigitReader.read(engine, network, images).collectList().block();
            assertThat(guesses).extracting(DigitReader.Guess::digit).containsExactly(7L, 0L, 3L);
            assertThat((double) guesses.getFirst().confidence()).isCloseTo(Math.E / (Math.E + 9), within(1e-6));
        }
    }

    @Test
    void followsTheVoiceOfEachRecordingApart() throws IOException {
        // The chance is the sum of the recording's peaks so far.
        ModelWriter model = new ModelWriter(13);
        String peak = model.node("ReduceMax", Map.of("axes", new int[] {1}), model.input("input", DType.F32, 1, 576));
        String sum = model.node("Add", peak, model.input("state", DType.F32, 1, 1));
        Path detector = model.output("output", DType.F32, sum)
                .output("stateN", DType.F32, sum)
                .write(folder.resolve("m.onnx"));
        Files.write(folder.resolve("a.wav"), steady(0.375));
        Files.write(folder.resolve("b.wav"), steady(0.125));
        Path output = folder.resolve("voice.csv");

        try (Millrace engine = Millrace.start()) {
            engine.run(PipelineFile.load(
                            Path.of("voice-detection.yaml"),
                            Map.of(
                                    "model",
                                    detector.toString(),
                                    "input",
                                    folder + "/*.wav",
                                    "output",
                                    output.toString())))
                    .await();
        }
        assertThat(Files.readAllLines(output))
                .containsExactly(
                        "file,chance,speech",
                        "a.wav,0.375,false",
                        "a.wav,0.75,true",
                        "b.wav,0.125,false",
                        "b.wav,0.25,false");
    }

    /** Two frames of one level, as a WAV file of 16-bit samples. */
    private static byte[] steady(double level) {
        int bytes = 2 * (576 + 512);
        ByteBuffer wav = ByteBuffer.allocate(44 + bytes).order(ByteOrder.LITTLE_ENDIAN);
        wav.put("RIFF".getBytes(UTF_8)).putInt(36 + bytes).put("WAVEfmt ".getBytes(UTF_8));
        IntStream.of(16, 0x1_0001, 16_000, 32_000, 0x10_0002).forEach(wav::putInt);
        wav.put("data".getBytes(UTF_8)).putInt(bytes);
        while (wav.hasRemaining()) {
            wav.putShort((short) (level * 32_768));
        }
        return wav.array();
    }
}
