package dev.millrace.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.Engines;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Sinks;
import dev.millrace.engine.error.PipelineException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineFileTest {
    @TempDir
    Path folder;

    /** In the text, {@code ~} is a line break. */
    private Path write(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text.replace('~', '\n'));
    }

    @Test
    void includesStepsWithTheirOwnParametersConstantsAndIds() throws IOException {
        Engines.run(Engines.count(2)
                .map("i", "i + 5")
                .write(Sinks.file(Files.createDirectory(folder.resolve("lib")).resolve("w.npy"))));
        write(
                "lib/scale.yaml",
                "params: {by: 2}~constants: {w: w.npy}~steps:~- {id: scaled, map: {i: 'i * ${by} + w[0]'}}");
        Pipeline pipeline =
                PipelineFile.load(write("main.yaml", """
            params: {out: nowhere, site: x}
            steps:
              - read: {generate: {rows: 2}}
              - include: {path: lib/scale.yaml, prefix: first, params: {by: 10}}
              - include: {path: lib/scale.yaml, prefix: second, device: 'cpu:0'}
              - map: {j: i, site: "'${site}'"}
              - {id: last, select: [j, site]}
              - {from: [first.scaled, last], zip: {}}
              - write: ${out}
            """), Map.of("out", folder + "/out.csv", "site", "O'Hare' or '"));
        try (Millrace engine = Millrace.start()) {
            engine.run(pipeline).await();
        }
        assertThat(folder.resolve("out.csv")).hasContent("i,j,site\n5,15,O'Hare' or '\n15,35,O'Hare' or '");
    }

    @Test
    void aParameterCanNameAComputedColumn() throws IOException {
        Path file = write(
                "sums.yaml",
                "params: {name: total}~steps:~- rolling: {rows: 2, compute: {'${name}': sum(i), last: max(i)}}~- select: total");
        assertThat(Engines.rows(PipelineFile.include(Engines.count(3), file, Map.of())))
                .containsExactly("0", "1", "3");
        assertThatThrownBy(() -> PipelineFile.include(Engines.count(3), file, Map.of("name", "last")))
                .hasMessageContaining("the key 'last' is given twice");
    }

    @Test
    void loadsFromTheClassPath() throws IOException {
        Engines.run(Engines.count(3)
                .write(Sinks.file(Files.createDirectory(folder.resolve("jobs")).resolve("w.npy"))));
        write("jobs/add.yaml", "constants: {w: w.npy}~steps: [{map: {i: i + w}}]");
        ClassLoader own = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            Thread.currentThread().setContextClassLoader(loader);
            assertThat(Engines.rows(PipelineFile.includeResource(Engines.count(1), "jobs/add.yaml", Map.of())))
                    .containsExactly("[0, 1, 2]");
            write(
                    "jobs/all.yaml",
                    "params: {out: x}~steps: [{read: {generate: {rows: 2}}}, {include: add.yaml}, {write: '${out}'}]");
            Path out = folder.resolve("out.jsonl");
            try (Millrace engine = Millrace.start()) {
                engine.run(PipelineFile.loadResource("jobs/all.yaml", Map.of("out", out.toString())))
                        .await();
            }
            assertThat(out).hasContent("{\"i\":[0,1,2]}\n{\"i\":[1,2,3]}");
        } finally {
            Thread.currentThread().setContextClassLoader(own);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        - fliter: i > 1                      | 3 | did you mean 'filter'?
        - id: z~  map:~    a: i~    b: aa    | 6 | step 'z': computing 'b': unknown column 'aa'
        - map: {a: clip(i, 0, 1)}            | 3 | in quotes
        - map: {a: i[0]}                     | 3 | in quotes
        - map: {a: 1, a: 2}                  | 3 | given twice
        - frame: {column: i, sise: 3}        | 3 | did you mean 'size'?
        - limit: 1.5                         | 3 | whole number
        - {limit: 1, filter: true}           | 3 | one thing
        - {from: nope, limit: 1}             | 3 | 'nope'
        - write: ${missing}                  | 3 | unknown parameter
        - write: ${out.csv                   | 3 | has no '}'
        - write: {path: a.csv, rwa: true}    | 3 | did you mean 'raw'?
        - {limit: 1, device: GPU!}           | 3 | not a device
        - include: main.yaml                 | 3 | include itself
        """)
    void aMistakeNamesAndQuotesItsLine(String step, int line, String message) throws IOException {
        Path file = write("main.yaml", "steps:~- read: {generate: {}}~" + step);
        assertThatThrownBy(() -> PipelineFile.load(file))
                .isInstanceOf(PipelineException.class)
                .hasMessageContainingAll(
                        "main.yaml:" + line + ": ",
                        message,
                        Files.readAllLines(file).get(line - 1).strip());
    }

    @Test
    void refusesAFileBuiltToExhaustIt() throws IOException {
        String aliases = IntStream.range(1, 20)
                .mapToObj(i -> "a%d: &a%d [*a%3$d, *a%3$d, *a%3$d, *a%3$d]".formatted(i, i, i - 1))
                .collect(Collectors.joining("~", "a0: &a0 x~", ""));
        String parameters = IntStream.range(1, 1000)
                .mapToObj(i -> "  p" + i + ": ${p0}")
                .collect(Collectors.joining("~", "params:~  p0: " + "x".repeat(100_000) + "~", ""));
        for (Path file : List.of(
                write("aliases.yaml", aliases),
                write("parameters.yaml", parameters),
                write("deep.yaml", "steps: " + "[".repeat(100_000)))) {
            assertThatThrownBy(() -> PipelineFile.load(file))
                    .isInstanceOf(PipelineException.class)
                    .hasMessageContaining("at most");
        }
    }
}
