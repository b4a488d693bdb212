package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.error.PipelineException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceLoaderTest {
    @Test
    void namesAWrongEncoding(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("Heat.java"), "// In °C\nvoid main() {}\n", ISO_8859_1);
        assertThatThrownBy(() -> SourceLoader.load(file))
                .isInstanceOf(PipelineException.class)
                .hasMessageContaining("Heat.java must be saved as UTF-8");
    }
}
