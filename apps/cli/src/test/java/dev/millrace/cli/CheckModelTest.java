package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.Millrace;
import dev.millrace.yaml.PipelineFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the check command says of models. */
class CheckModelTest {
    @TempDir
    Path folder;

    private static String check(Path file) {
        CheckCommand command = new CheckCommand();
        command.options.file = file;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream out = System.out;
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            command.run();
        } finally {
            System.setOut(out);
        }
        return printed.toString(UTF_8);
    }

    @Test
    void describesAModelFile() {
        assertThat(check(Models.scaling(13, "rows").write(folder.resolve("m.onnx"))))
                .contains(
                        "m.onnx: ONNX opset 13",
                        "input   x: f32[rows,3]",
                        "output  y: f32",
                        "every operator is covered");
    }

    @Test
    void saysWhatRunsEachModelOfAPipeline() throws IOException {
        Models.scaling(13, "rows").write(folder.resolve("m.onnx"));
        Path pipeline = Files.writeString(folder.resolve("p.yaml"), """
                steps:
                  - read: {generate: {rows: 1}}
                  - map: {x: "i * [1, 1, 1]"}
                  - model: m.onnx
                  - model: {path: m.onnx, runtime: onnxruntime}
                  - write: {discard: true}
                """);

        assertThat(check(pipeline))
                .contains("model: m.onnx runs natively", "model#2: m.onnx runs through ONNX Runtime");
        try (Millrace engine = Millrace.start()) {
            assertThat(engine.explain(PipelineFile.load(pipeline, Map.of())).toString())
                    .contains("m.onnx runs natively", "m.onnx runs through ONNX Runtime");
        }
    }
}
