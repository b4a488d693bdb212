package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.millrace.Flow;
import dev.millrace.Pipeline;
import dev.millrace.Sources;
import dev.millrace.TestKit;
import dev.millrace.cli.Page.Example;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The manual's examples work as they are written, and give the output that it shows. */
class ManualTest {
    /** The other pages have no examples, or ones that need peers. */
    private static final List<String> PAGES = List.of(
            "README",
            "dsl",
            "expressions",
            "files",
            "install",
            "kafka",
            "models",
            "pipeline-file",
            "placement",
            "recovery",
            "service",
            "service",
            "signals",
            "testing",
            "time");

    /** Such a pipeline is loaded and checked, but it needs more than files in order to run. */
    private static final Pattern NEEDS_MORE = Pattern.compile("kafka|http|cuda|follow");

    @TestFactory
    Stream<DynamicTest> examplesRun(@TempDir Path folder) throws IOException, InterruptedException {
        ManualFiles.writeInto(folder);
        List<Example> examples = PAGES.stream()
                .map(Page::named)
                .flatMap(Page::examples)
                .filter(example -> example.language().matches("java|yaml"))
                .filter(example -> !isOneMethodOfAClass(example.code()))
                .toList();
        List<String> command = Jvm.command(Jvm.USUAL_FLAGS, ManualRunner.class);
        for (Example example : examples) {
            boolean isJava = example.language().equals("java");
            String file = example.toString().replaceAll("\\W", "_") + "." + example.language();
            Files.writeString(folder.resolve(file), isJava ? program(example.code()) : pipeline(example.code()));
            command.add(!isJava && NEEDS_MORE.matcher(example.code()).find() ? ManualRunner.LOAD : ManualRunner.RUN);
            command.add(file);
        }

        Process runner = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(folder.resolve("out").toFile())
                .redirectError(folder.resolve("errors").toFile())
                .start();
        runner.getOutputStream().close();
        runner.waitFor(4, TimeUnit.MINUTES);
        runner.destroyForcibly();
        String[] out = Files.readString(folder.resolve("out"), UTF_8).split(ManualRunner.END, -1);
        String[] errors = Files.readString(folder.resolve("errors"), UTF_8).split(ManualRunner.END, -1);
        assertThat(errors)
                .as("the last to run said: " + errors[errors.length - 1])
                .hasSize(examples.size() + 1)
                .hasSizeGreaterThan(PAGES.size());
        return IntStream.range(0, examples.size())
                .mapToObj(i -> dynamicTest(examples.get(i).toString(), () -> {
                    assertThat(out[2 * i + 1]).as(errors[i]).isEqualTo("0");
                    examples.get(i)
                            .output()
                            .ifPresent(shown -> assertThat(out[2 * i]).isEqualTo(shown));
                    if (examples.get(i).language().equals("yaml")) {
                        assertThat(PipelineSchema.complaints(
                                        pipeline(examples.get(i).code())))
                                .isEmpty();
                    }
                }));
    }

    private static boolean isOneMethodOfAClass(String code) {
        return code.startsWith("public ");
    }

    /** Bare statements get an engine and a flow, and each flow that they name is run. */
    private static String program(String code) {
        String runs = Pattern.compile("(?m)^Flow (\\w+) =")
                .matcher(code)
                .results()
                .map(flow -> "TestKit.rows(" + flow.group(1) + ");")
                .collect(Collectors.joining());
        return code.contains("void main(") ? code : """
            import static dev.millrace.Expressions.*;
            import dev.millrace.*;
            import dev.millrace.engine.data.*;
            import dev.millrace.engine.runtime.Summary;
            import dev.millrace.operators.core.aggregate.Aggregator;
            import dev.millrace.operators.onnx.Onnx;
            import dev.millrace.yaml.PipelineFile;
            import reactor.core.publisher.Flux;
            import reactor.core.publisher.Mono;

            Millrace engine = Millrace.start();
            Pipeline pipeline = Pipeline.named("manual");
            Flow flow = pipeline.read(Sources.file("%s").time("at")).write(Sinks.discard());

            void main() throws Exception {
                try (Millrace _ = engine) {
                    example();
                }
            }

            void example() throws Exception {
                %s
            }
            """.formatted(ManualFiles.ROWS, code + runs);
    }

    /** Bare steps get a source and a sink. */
    private static String pipeline(String code) {
        String source = code.contains("read:") ? "" : "- read: {path: " + ManualFiles.ROWS + ", time: at}\n";
        return code.startsWith("- ") ? "steps:\n" + source + code + "- write: {discard: true}\n" : code;
    }

    @Test
    void expressionsGiveTheirValues() {
        Flow row = Pipeline.named("row")
                .read(Sources.generate(1))
                .map("x", "f32(i) + [3, -4, 0, 12]")
                .map("t", "timestamp(i + 1772443800000000000)");
        assertThat(Pattern.compile("(?m)^\\| `(.*)` \\| `(.*)` \\| `(.*)` \\|$")
                        .matcher(Page.named("expressions").text())
                        .results())
                .isNotEmpty()
                .allSatisfy(line -> {
                    Flow value = row.map("y", line.group(1)).select("y");
                    assertThat(value.schema().type("y")).as(line.group(1)).hasToString(line.group(2));
                    assertThat(TestKit.rows(value)).as(line.group(1)).containsExactly(line.group(3));
                });
    }

    @Test
    void commandsAreSpeltRight() throws IOException {
        Pattern call = Pattern.compile("(?m)^(?:\\./)?millrace ([^#>|&\n]*)");
        assertThat(Page.all().stream()
                        .flatMap(Page::examples)
                        .flatMap(example -> call.matcher(example.code()).results()))
                .isNotEmpty()
                .allSatisfy(line -> assertThatCode(() ->
                                Main.parser().parseArgs(line.group(1).strip().split(" +", -1)))
                        .doesNotThrowAnyException());
    }

    @Test
    void everyCommandAndEveryOptionOfRunIsDescribed() {
        String page = Page.named("command-line").text();
        var commands = Main.parser().getSubcommands();
        assertThat(commands.keySet()).allSatisfy(command -> assertThat(page).contains("`" + command));
        assertThat(commands.get("run").getCommandSpec().options())
                .filteredOn(option -> !option.usageHelp() && !option.versionHelp())
                .allSatisfy(option -> assertThat(page).contains("`" + option.longestName()));
    }
}
