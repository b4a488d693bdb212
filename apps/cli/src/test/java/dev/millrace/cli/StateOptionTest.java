package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Sources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Checkpoints in processes that are killed, stopped, or out of room. */
@Timeout(180)
class StateOptionTest {
    private static final String TOTALS = """
            params: {rate: 200, out: out.csv}
            steps:
            - read: {generate: {rows: 4000}}
            - throttle: ${rate}
            - map: {k: i % 5, name: "where(i % 2 == 0, 'even', 'odd')"}
            - rolling: {by: k, rows: 300, compute: {total: sum(i)}}
            - write: ${out}
            """;

    @TempDir
    Path folder;

    @BeforeEach
    void writePipeline() throws IOException {
        Files.writeString(folder.resolve("p.yaml"), TOTALS);
    }

    /** Starts the command under a limit on the size of its files, in blocks. */
    private Process start(String fileLimit, String... options) throws IOException {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "ulimit -f " + fileLimit + " && exec \"$@\"", "sh"));
        command.addAll(Jvm.command(
                Jvm.USUAL_FLAGS, Main.class, "run", "p.yaml", "--state", "state", "--checkpoint-every", "20ms"));
        command.addAll(List.of(options));
        return new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
    }

    private Process startUntilCheckpoints(String... options) throws IOException, InterruptedException {
        int before = newest();
        Process process = start("unlimited", options);
        while (process.isAlive() && newest() < before + 3) {
            Thread.sleep(10);
        }
        return process;
    }

    private static String finish(Process process, int exit) throws IOException, InterruptedException {
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isEqualTo(exit);
        assertThat(output).doesNotContain("\tat ");
        return output;
    }

    private void assertWhole(String name) {
        try (Millrace engine = Millrace.start()) {
            Flow written = Pipeline.named("check")
                    .read(Sources.file(folder.resolve(name)))
                    .select("total");
            assertThat(engine.flux(written, Long.class).collectList().block())
                    .isEqualTo(LongStream.range(0, 4000)
                            .mapToObj(i -> LongStream.iterate(i, j -> j >= 0, j -> j - 5)
                                    .limit(300)
                                    .sum())
                            .toList());
        }
    }

    @Test
    void survivesAKillAndStopsAtACheckpoint() throws Exception {
        Process killed = startUntilCheckpoints("--set", "out=out.arrow");
        assertThat(finish(start("unlimited"), 2)).contains("cannot use the state directory state", "another process");
        killed.destroyForcibly().waitFor();

        Process stopped = startUntilCheckpoints("--set", "out=out.arrow", "--lanes", "3");
        stopped.toHandle().destroy();
        assertThat(finish(stopped, 130)).contains("stopped at a checkpoint");

        finish(start("unlimited", "--set", "out=out.arrow", "--set", "rate=1e9", "--lanes", "1"), 0);
        assertWhole("out.arrow");
    }

    private int newest() {
        return Stream.ofNullable(folder.resolve("state").toFile().list())
                .flatMap(Stream::of)
                .filter(name -> name.startsWith("checkpoint-"))
                .mapToInt(name -> Integer.parseInt(name.substring("checkpoint-".length())))
                .max()
                .orElse(0);
    }

    @Test
    void runningOutOfRoomIsAnErrorThatLosesNothing() throws Exception {
        assertThat(finish(start("16", "--set", "rate=1000"), 1)).contains("File too large");
        finish(start("unlimited", "--set", "rate=1e9"), 0);
        assertWhole("out.csv");
    }
}
