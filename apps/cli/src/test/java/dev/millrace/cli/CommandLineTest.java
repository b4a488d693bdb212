package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The command as a process of its own. */
@Timeout(120)
class CommandLineTest {
    private record Result(int exit, String out, String errors) {}

    private static final String DOUBLING =
            "params: {rows: 3}\nsteps:\n- read: {generate: {rows: '${rows}'}}\n- map: {twice: i * 2}\n- write: out.csv\n";

    @TempDir
    Path folder;

    private Process start(List<String> flags, String... arguments) throws IOException {
        return new ProcessBuilder(Jvm.command(flags, Main.class, arguments))
                .directory(folder.toFile())
                .redirectError(folder.resolve("errors").toFile())
                .start();
    }

    private Result finish(Process process) throws IOException, InterruptedException {
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        Result result = new Result(process.waitFor(), out, Files.readString(folder.resolve("errors")));
        assertThat(result.errors()).doesNotContain("\tat ");
        return result;
    }

    private Result millrace(String... arguments) throws IOException, InterruptedException {
        return finish(start(Jvm.USUAL_FLAGS, arguments));
    }

    private String write(String name, String text) throws IOException {
        Files.writeString(folder.resolve(name), text);
        return name;
    }

    @Test
    void checksExplainsAndRuns() throws Exception {
        write("p.yaml", DOUBLING);
        assertThat(millrace("check", "p.yaml").out()).contains("p is valid: 3 steps");
        assertThat(millrace("explain", "p.yaml", "--kernels").out()).contains("memory bound", "i64 = mul");
        assertThat(folder.resolve("out.csv")).doesNotExist();
        assertThat(millrace("explain", "p.yaml", "--analyze", "--format", "json", "--set", "rows=2")
                        .out())
                .contains("\"rows_out\":2", "\"vector_share\"");
        assertThat(folder.resolve("out.csv")).hasContent("i,twice\n0,0\n1,2");
    }

    @Test
    void bashCompletesCommandsOptionsAndFiles() throws Exception {
        write("completion.sh", millrace("completion").out());
        write("pump.yaml", DOUBLING);
        String script = """
                source completion.sh
                tab() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMP_LINE=$*; _complete_millrace; echo "${COMPREPLY[@]}"; }
                tab millrace expl; tab millrace run --checkp; tab millrace run pu
                """;
        assertThat(finish(new ProcessBuilder("bash", "-c", script)
                                .directory(folder.toFile())
                                .start())
                        .out()
                        .lines())
                .containsExactly("explain", "--checkpoint-every", "pump.yaml");
    }

    @Test
    void tellsAMistakeFromAFailure() throws Exception {
        assertThat(millrace("run", write("p.yaml", DOUBLING), "--memory", "lots")
                        .exit())
                .isEqualTo(2);
        assertThat(millrace("run", "p.yaml", "--lanse", "2").exit()).isEqualTo(2);
        assertThat(millrace("run", write("p.yaml", DOUBLING.replace("i * 2", "2 // i")))
                        .exit())
                .isEqualTo(1);
    }

    @Test
    void addsTheVectorModuleWithoutAWarning() throws Exception {
        assertThat(millrace("run", write("p.yaml", DOUBLING)).errors()).startsWith("p: read 3 rows");
        assertThat(millrace("devices").out()).contains("-bit vectors");
    }

    @Test
    void listsEveryCommandWhereNoneIsNamed() throws Exception {
        Result result = millrace("rnu");
        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.errors()).contains("rnu", "explain", "coordinator");
    }

    @Test
    void runsWithoutTheVectorModuleAndNamesTheFlag() throws Exception {
        Result result = finish(start(
                List.of(Jvm.NATIVE_ACCESS),
                "run",
                write("p.yaml", DOUBLING.replace("i * 2", "'round(power_spectrum(hann(64) * f32(i))[0])'"))));
        assertThat(result.errors()).contains("--add-modules jdk.incubator.vector");
        assertThat(folder.resolve("out.csv")).hasContent("i,twice\n0,0.0\n1,1024.0\n2,4096.0");
    }

    @Test
    void namesTheFlagThatArrowNeeds() throws Exception {
        assertThat(finish(start(
                                List.of(Jvm.NATIVE_ACCESS),
                                "run",
                                write("p.yaml", DOUBLING.replace("out.csv", "out.arrow"))))
                        .errors())
                .contains("--add-opens java.base/java.nio");
    }

    @Test
    void answersAPipeRowByRowAndDrainsOnASignal() throws Exception {
        Process process = start(
                Jvm.USUAL_FLAGS,
                "run",
                write(
                        "p.yaml",
                        "steps:\n- read: {path: '-', format: csv, schema: {a: i32}}\n- map: {a: a + 1}\n- write: {path: '-', format: jsonl}"));
        BufferedReader answers = process.inputReader(UTF_8);
        for (String line : List.of("a\n1\n", "41\n")) {
            process.outputWriter(UTF_8).append(line).flush();
            assertThat(answers.readLine()).isEqualTo(line.length() == 3 ? "{\"a\":42}" : "{\"a\":2}");
        }
        process.toHandle().destroy();
        Result result = finish(process);
        assertThat(result.exit()).isZero();
        assertThat(result.errors()).contains("read 2 rows, wrote 2", "stopped");
    }

    @Test
    void aSignalLeavesAFiniteRunsOutputAlone() throws Exception {
        write("out.csv", "old");
        Process process = start(
                Jvm.USUAL_FLAGS,
                "run",
                write("p.yaml", DOUBLING + "- throttle: 100\n- write: {path: '-', format: csv}\n"),
                "--set",
                "rows=100000000");
        assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("i,twice");
        process.toHandle().destroy();
        assertThat(finish(process).exit()).isEqualTo(130);
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("out.csv", "p.yaml", "errors");
        assertThat(folder.resolve("out.csv")).hasContent("old");
    }

    @Test
    void runsASingleJavaFileAndQuotesItsMistakes() throws Exception {
        String program = """
            import dev.millrace.*;
            class Squares {
                static Pipeline pipeline(java.util.Map<String, String> set) {
                    return Pipeline.named("squares").read(Sources.generate(3))
                            .map("square", set.get("formula"))
                            .write(Sinks.standardOutput("csv")).pipeline();
                }
            }
            """;
        assertThat(millrace("run", write("Squares.java", program), "--set", "formula=i ** 2")
                        .out())
                .isEqualTo("i,square\n0,0\n1,1\n2,4\n");
        assertThat(millrace("check", "Squares.java", "--set", "formula=j").errors())
                .contains("Squares.java:5", "5 | .map(\"square\"");
        assertThat(millrace(
                                "run",
                                write(
                                        "Hello.java",
                                        "void main() { IO.println(System.getProperty(\"millrace.lanes\")); }"),
                                "--lanes",
                                "3")
                        .out())
                .isEqualTo("3\n");
    }

    @Test
    void theDemoFindsTheWearThatItSimulates() throws Exception {
        List<String> optimising = new ArrayList<>(Jvm.USUAL_FLAGS);
        optimising.add("-XX:TieredStopAtLevel=4");
        List<String> lines = finish(start(optimising, "demo"))
                .out()
                .lines()
                .filter(line -> line.contains("s |"))
                .toList();
        assertThat(lines.subList(0, 12)).noneMatch(line -> line.endsWith("WORN"));
        assertThat(lines.getLast()).endsWith("WORN");
    }
}
