package dev.millrace.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.Pipeline;
import dev.millrace.Sinks;
import dev.millrace.engine.error.PipelineException;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class LifecycleTest extends ServiceFixture {
    private static final String SUMS = """
            steps:
            - read: {http: {}, schema: {n: i64}}
            - id: sums
              rolling: {rows: 100, compute: {total: sum(n)}}
            - id: shown
              map: {total: total * %d}
            - write: out.csv
            """;

    @Test
    void runsAFinitePipelineOnce() throws IOException {
        write("in.csv", "x\n1\n2\n");
        String doubling = "params: {by: 2}\nsteps:\n- read: in.csv\n- map: {x: 'x * ${by}'}\n- write: out.csv\n";
        assertThat(served.put("p?set=by=3", doubling).status()).isEqualTo(201);
        served.awaitState("p", "finished");
        served.awaitFile("out.csv", "x", "3", "6");
        assertThat(served.inspect("p").path("rows_written").asLong()).isEqualTo(2);

        Files.delete(served.root.resolve("out.csv"));
        served.restart();
        served.awaitState("p", "finished");
        assertThat(served.root.resolve("out.csv")).doesNotExist();

        assertThat(served.put("p", doubling).status()).isEqualTo(200);
        served.awaitFile("out.csv", "x", "2", "4");
    }

    @Test
    void aFinishedPipelinesRejectsOutlastARestart() throws IOException {
        write("in.csv", "x\n1\n0\n");
        served.put("p", "rejects: bad.jsonl\nsteps:\n- read: in.csv\n- map: {x: 6 // x}\n- write: out.csv\n")
                .ok();
        served.awaitState("p", "finished");
        served.restart();
        served.awaitState("p", "finished");
        assertThat(served.get("/v1/pipelines/p/rejects").text()).hasLineCount(1).contains("zero");
    }

    @Test
    void stateOutlastsAPauseARestartAndAReplacement() {
        served.put("p", SUMS.formatted(1)).ok();
        served.post("p", "{\"n\":1}").ok();
        assertThat(served.act("p", "pause").ok().path("state").asString()).isEqualTo("paused");
        served.post("p", "{\"n\":2}").ok();
        served.restart();
        served.awaitState("p", "paused");
        served.act("p", "resume").ok();
        served.awaitFile("out.csv", "n,total", "1,1", "2,3");

        served.put("p", SUMS.formatted(10)).ok();
        served.post("p", "{\"n\":3}").ok();
        served.awaitFile("out.csv", "n,total", "1,1", "2,3", "3,60");

        assertThat(served.put("p", SUMS.formatted(10).replace("sum(n)", "max(n)"))
                        .ok()
                        .path("events")
                        .toString())
                .contains("sums");
        served.restart();
        served.post("p", "{\"n\":1}").ok();
        served.awaitFile("out.csv", "n,total", "1,1", "2,3", "3,60", "1,10");
    }

    @Test
    void aBadReplacementLeavesTheOldOneRunning() throws IOException {
        served.put("p", SUMS.formatted(1)).ok();
        served.post("p", "{\"n\":1}").ok();
        served.put("p", SUMS.formatted(1).replace("sum(n)", "sum(m)")).refused(400, "p.yaml:4", "did you mean 'n'");
        served.put("p?memory=1KiB", SUMS.formatted(1)).refused(400, "budget");
        // This one is found out only when its output is opened, after the old version has stopped.
        write("other.csv", "a,b\n");
        served.put("p", SUMS.formatted(1).replace("out.csv", "other.csv")).refused(400, "other columns");

        assertThat(served.inspect("p").path("state").asString()).isEqualTo("running");
        served.post("p", "{\"n\":2}").ok();
        served.restart();
        served.post("p", "{\"n\":3}").ok();
        served.awaitFile("out.csv", "n,total", "1,1", "2,3", "3,6");
    }

    @Test
    void aRefusedOrDeletedPipelineLeavesNothing() {
        served.put("bad", "steps: []").refused(400, "steps");
        served.put("caf%C3%A9%20sales", Served.COUNTER).refused(400, "unlike 'café sales'");
        served.put("p", Served.COUNTER).ok();
        served.put("p?replace=false", Served.COUNTER).refused(409, "already");
        assertThat(served.get("/v1/pipelines").ok().findValuesAsString("name")).containsExactly("p");
        assertThat(served.call("DELETE", "/v1/pipelines/p", "").status()).isEqualTo(204);
        served.get("/v1/pipelines/p").refused(404, "unknown pipeline");
        assertThat(folder.resolve("state/pipelines")).isEmptyDirectory();
        assertThat(served.get("/metrics").text()).doesNotContain("pipeline=");
    }

    @Test
    void aFailedPipelineIsTriedAgainLaterEachTime() throws IOException {
        Path log = write("log.csv", "x\n1\n");
        served.put("p", "steps:\n- read: {path: log.csv, follow: true, schema: {x: i64}}\n- write: out.csv\n")
                .ok();
        served.awaitFile("out.csv", "x", "1");
        Path away = Files.move(log, folder.resolve("away"));
        Served.await(() -> {
            JsonNode status = served.inspect("p");
            assertThat(status.path("error").asString("")).contains("log.csv");
            assertThat(Duration.between(
                            Instant.parse(status.path("since").asString()),
                            Instant.parse(status.path("retry_at").asString())))
                    .isGreaterThan(Duration.ofMillis(1500));
        });
        Files.move(Files.writeString(away, "2\n", StandardOpenOption.APPEND), log);
        served.awaitFile("out.csv", "x", "1", "2");
    }

    @Test
    void pipelinesThatFloodOrOutgrowTheirBudgetsLeaveTheOthersAlone() {
        served.put(
                        "flood",
                        "steps:\n- read: {generate: {}}\n- map: {x: sum(sin(hann(256) * f32(i)))}\n- write: {discard: true}\n")
                .ok();
        served.put(
                        "greedy?memory=4MiB",
                        "steps:\n- read: {generate: {}}\n- rolling: {by: i, rows: 2, compute: {s: sum(i)}}\n- write: {discard: true}\n")
                .ok();
        served.put("p", SUMS.formatted(1)).ok();
        Served.await(() ->
                assertThat(served.inspect("greedy").path("events").toString()).contains("budget of 4.0 MiB"));
        served.post("p", "{\"n\":7}").ok();
        served.awaitFile("out.csv", "n,total", "7,7");
        assertThat(served.inspect("flood").path("restarts").asInt()).isZero();
    }

    @Test
    void twoPipelinesCannotWriteOneFile() {
        served.put("a", SUMS.formatted(1)).ok();
        served.put("b", SUMS.formatted(1)).refused(409, "out.csv", "'a'");
        served.call("DELETE", "/v1/pipelines/a", "");
        served.put("b", SUMS.formatted(1)).ok();
    }

    @Test
    void aDamagedDefinitionSpoilsOnlyItsPipeline() throws IOException {
        served.put("a", Served.COUNTER).ok();
        served.put("b", Served.COUNTER).ok();
        served.service.close();
        Files.writeString(folder.resolve("state/pipelines/a/pipeline.json"), "{\"form");
        served.restart();
        served.awaitState("b", "running");
        assertThat(served.inspect("a").path("error").asString()).contains("damaged");
        assertThat(served.put("a", Served.COUNTER).ok().path("state").asString())
                .isEqualTo("running");
    }

    @Test
    void aProgramDeploysItsOwnPipelinesAndTheyRecover() throws IOException {
        record In(long n) {}
        record Out(String word) {}
        Supplier<Pipeline> words = () -> Pipeline.named("words")
                .read(Service.http().column("n", "i64"))
                .map(In.class, Out.class, in -> new Out("x".repeat((int) in.n())))
                .write(Sinks.file(served.root.resolve("out.jsonl")))
                .pipeline();
        served.close();
        SimpleMeterRegistry own = new SimpleMeterRegistry();
        served = new Served(folder, settings -> settings.metrics(own));
        served.service.deploy(words.get());
        served.post("words", "{\"n\":1}").ok();
        served.restart();
        served.awaitState("words", "waiting");
        served.post("words", "{\"n\":9}").refused(503, "waiting");
        served.service.deploy(words.get(), "32MiB");
        served.post("words", "{\"n\":2}").ok();
        served.awaitFile("out.jsonl", "{\"word\":\"x\"}", "{\"word\":\"xx\"}");
        assertThat(own.get("millrace.memory.budget.bytes")
                        .tag("pipeline", "words")
                        .gauge()
                        .value())
                .isEqualTo(32 << 20);
        served.service.delete("words");
        assertThat(served.get("/v1/pipelines/words").status()).isEqualTo(404);
    }

    @Test
    void aStateDirectoryServesOneService() {
        assertThatThrownBy(() -> new Served(folder))
                .isInstanceOf(PipelineException.class)
                .hasMessageContaining("using it");
    }
}
