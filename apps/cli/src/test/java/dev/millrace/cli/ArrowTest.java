package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Sinks;
import dev.millrace.Sources;
import dev.millrace.engine.error.PipelineException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The optional Arrow module, through the DSL. */
class ArrowTest {
    @TempDir
    Path folder;

    private final Millrace engine = Millrace.builder().batchRows(7).start();

    @AfterEach
    void close() {
        engine.close();
    }

    private String asJson(Flow flow) throws IOException {
        engine.run(flow.write(Sinks.file(folder.resolve("out.jsonl"))).pipeline())
                .await();
        return Files.readString(folder.resolve("out.jsonl"));
    }

    private Flow everyType(int rows) {
        Flow flow = Pipeline.named("types")
                .read(Sources.generate(rows))
                .map("s", "where(i % 2 == 0, 'Zürich', '')")
                .map("t", "timestamp(where(i > 0, i * 1.0, nan))");
        for (String type : List.of("bool", "i8", "u8", "i16", "i32", "f16", "f32", "f64")) {
            flow = flow.map(type, type + "(i % 3)")
                    .map(type + "s", type + "(reshape([0, 1, 2, 3, 4, 5], [2, 3]) + i % 2)");
        }
        return flow;
    }

    @ParameterizedTest
    @CsvSource({"out.arrow, 20", "out.arrow.gz, 20", "out.arrow, 0"})
    void everyTypeReadsBack(String name, int rows) throws IOException {
        Flow written = everyType(rows).write(Sinks.file(folder.resolve(name)));
        String expected = asJson(written);
        Flow back = Pipeline.named("back").read(Sources.file(folder.resolve(name)));
        assertThat(back.schema()).isEqualTo(written.schema());
        assertThat(asJson(back)).isEqualTo(expected);
    }

    @Test
    void aFileThatIsCutShortIsAnError() throws IOException {
        Path file = folder.resolve("out.arrow");
        asJson(everyType(20).write(Sinks.file(file)));
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 20));
        assertThatThrownBy(() -> Pipeline.named("back").read(Sources.file(file)))
                .isInstanceOf(PipelineException.class)
                .hasMessageContainingAll("out.arrow", "cut short");
    }
}
