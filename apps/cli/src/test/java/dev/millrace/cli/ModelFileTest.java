package dev.millrace.cli;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Rows;
import dev.millrace.Sinks;
import dev.millrace.Sources;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.operators.onnx.Onnx;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading models and their weight files. */
class ModelFileTest {
    private static final Rows ONES = Rows.of("x", new float[] {1, 1, 1}, 3);

    @TempDir
    Path folder;

    private static double[] run(Onnx model) {
        try (Millrace engine = Millrace.start()) {
            return Models.column(engine, Models.read(ONES).model(model), "y");
        }
    }

    private static byte[] changed(Consumer<ModelProto.Builder> change) throws IOException {
        ModelProto.Builder model = ModelProto.parseFrom(Models.scaling(17, "n").toBytes()).toBuilder();
        change.accept(model);
        return model.build().toByteArray();
    }

    /** The scaling model, whose three weights lie four bytes into another file. */
    private static byte[] withWeightsIn(String location) throws IOException {
        return changed(model -> {
            TensorProto.Builder tensor = model.getGraphBuilder()
                    .getInitializerBuilder(0)
                    .clearRawData()
                    .setDataLocation(TensorProto.DataLocation.EXTERNAL);
            Map.of("location", location, "offset", "4", "length", "12")
                    .forEach((key, value) ->
                            tensor.addExternalDataBuilder().setKey(key).setValue(value));
        });
    }

    private static byte[] weights() {
        return Tensor.of(new float[] {0, 7, 8, 9, 0}).data().toArray(JAVA_BYTE);
    }

    private Path save(String name, byte[] bytes) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.write(folder.resolve(name), bytes);
    }

    private void assertRefused(byte[] model, String... message) throws IOException {
        Path file = save("models/m.onnx", model);
        assertThatThrownBy(() -> Models.read(ONES).model(Onnx.load(file)))
                .isInstanceOf(PipelineException.class)
                .hasMessageContainingAll(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"native", "onnxruntime"})
    void readsWeightsBesideTheModel(String runtime) throws IOException {
        save("parts/w.bin", weights());
        assertThat(run(Onnx.load(save("m.onnx", withWeightsIn("parts/w.bin"))).runtime(runtime)))
                .containsExactly(7, 8, 9);
    }

    @ParameterizedTest
    @ValueSource(strings = {"m.onnx", "w.npy"})
    void neverWritesOverAModelOrItsWeights(String output) throws IOException {
        save("w.npy", weights());
        Pipeline pipeline = Pipeline.named("clash");
        pipeline.read(Sources.generate(1))
                .map("x", "i * [1, 1, 1]")
                .model(Onnx.load(save("m.onnx", withWeightsIn("w.npy"))))
                .write(Sinks.file(folder.resolve(output)).option("format", "csv"));

        try (Millrace engine = Millrace.start()) {
            assertThatThrownBy(() -> engine.run(pipeline).await()).hasMessageContaining("own inputs");
        }
    }

    @Test
    void readsAModelAndItsWeightsFromAJar() throws IOException {
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(folder.resolve("app.jar")))) {
            jar.putNextEntry(new JarEntry("models/m.onnx"));
            jar.write(withWeightsIn("my weights"));
            jar.putNextEntry(new JarEntry("models/my weights"));
            jar.write(weights());
        }
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.resolve("app.jar").toUri().toURL()})) {
            assertThat(run(Onnx.load(loader.getResource("models/m.onnx")))).containsExactly(7, 8, 9);
        }
    }

    @Test
    void refusesWeightsOutsideTheModelsFolder() throws IOException {
        Path outside = save("other.bin", weights());
        Files.createSymbolicLink(Files.createDirectory(folder.resolve("models")).resolve("link.bin"), outside);
        for (String location : List.of(
                "../other.bin",
                "a/../../other.bin",
                outside.toString(),
                outside.toUri().toString(),
                "link.bin")) {
            assertRefused(withWeightsIn(location), "not a file in the model's own folder");
        }
    }

    @Test
    void refusesWeightsThatAreMissingOrShort() throws IOException {
        assertRefused(withWeightsIn("w.bin"), "w.bin", "no such file");
        save("models/w.bin", new byte[9]);
        assertRefused(withWeightsIn("w.bin"), "w.bin", "cut short");
        assertRefused(
                changed(model ->
                        model.getGraphBuilder().getInitializerBuilder(0).addDims(1000)),
                "damaged",
                "'c0'");
    }

    @Test
    void refusesWhatIsNoModelOrTooNew() throws IOException {
        byte[] good = Models.scaling(17, "n").toBytes();
        assertRefused(Arrays.copyOf(good, good.length / 2), "m.onnx", "damaged");
        assertRefused(new byte[0], "m.onnx", "not an ONNX file");
        assertRefused("version https://git-lfs".getBytes(UTF_8), "not an ONNX file");
        assertRefused(Models.scaling(99, "n").toBytes(), "opset 99", "export it for an older one");
        assertRefused(changed(model -> model.setIrVersion(77)), "IR version 77");
    }

    @Test
    void aDamagedByteIsRefusedOrHarmless() throws IOException {
        Random random = new Random(5);
        int refused = 0;
        for (int trial = 0; trial < Integer.getInteger("damages", 300); trial++) {
            RandomNetwork network = new RandomNetwork(trial % 100);
            byte[] bytes = Files.readAllBytes(network.write(folder.resolve("m.onnx")));
            // The operators come first in the file, and a damaged weight is merely another weight.
            bytes[random.nextInt(Math.min(bytes.length, 900))] = (byte) random.nextInt(random.nextBoolean() ? 8 : 256);
            try {
                Rows row = Rows.of("x", new float[Shape.of(network.rowShape).size()], network.rowShape);
                Flow flow =
                        Models.read(row).model(Onnx.load(save("m.onnx", bytes)).runtime("native"));
                assertThat(flow.schema().size()).isGreaterThan(1);
            } catch (PipelineException _) {
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }
}
