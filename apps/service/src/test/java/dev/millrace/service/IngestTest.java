package dev.millrace.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Rows;
import dev.millrace.Sinks;
import dev.millrace.Sources;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import tools.jackson.databind.JsonNode;

class IngestTest extends ServiceFixture {
    private static final String COPY =
            "steps:\n- read: {http: {}, schema: {k: string, x: 'f32[2]'}}\n- write: out.jsonl\n";
    private static final String NUMBERS = "steps:\n- read: {http: {}, schema: {n: i64}}\n- write: out.csv\n";

    private static String row(String key) {
        return "{\"k\":\"" + key + "\",\"x\":[1.0,2.5]}";
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(plain);
        }
        return packed.toByteArray();
    }

    private byte[] arrow(String key) throws IOException {
        Rows rows = Rows.of("x", new float[] {1, 2.5f}, 2).and(Rows.of("k", List.of(key)));
        try (Millrace engine = Millrace.start()) {
            engine.run(Pipeline.named("arrow")
                            .read(Sources.from(Flux.just(rows), Rows.class)
                                    .schema(rows.schema())
                                    .finite())
                            .write(Sinks.file(folder.resolve("rows.arrow")))
                            .pipeline())
                    .await();
        }
        return Files.readAllBytes(folder.resolve("rows.arrow"));
    }

    @Test
    void takesEachFormatWithItsColumnsInAnyOrder() throws IOException {
        served.put("p", COPY).ok();
        served.post("p", "application/x-ndjson", row("é").getBytes(UTF_8)).ok();
        served.post("p", "text/csv; charset=utf-8", "x_0,x_1,k\r\n1,2.5,b\r\n".getBytes(UTF_8))
                .ok();
        served.post("p", "text/csv", "k;x_0;x_1\nc;1,0;2,5\n".getBytes(UTF_8)).ok();
        served.post("p", "application/vnd.apache.arrow.file", arrow("d")).ok();
        served.post("p", "application/jsonl", gzip(row("e").getBytes(UTF_8)), "Content-Encoding", "gzip")
                .ok();
        assertThat(served.post("p", "").ok().path("accepted").asInt()).isZero();
        served.awaitFile("out.jsonl", row("é"), row("b"), row("c"), row("d"), row("e"));
    }

    @Test
    void takesAJsonArrayOrAnIndentedObject() {
        served.put("p", NUMBERS).ok();
        served.post("p", "\uFEFF[{\"n\": 1},\r\n {\n\"n\": 9007199254740993}]").ok();
        served.post("p", "{\n  \"n\": 3\n}\n").ok();
        assertThat(served.post("p", "[]").ok().path("accepted").asInt()).isZero();
        served.post("p", "[{\"n\": 4}, {\"n\": 5}").refused(400, "not valid JSON");
        served.post("p", "[{\"n\": 4}, 5]").refused(400, "must be an object");
        served.post("p", "{\"n\": 6}").ok();
        served.awaitFile("out.csv", "n", "1", "9007199254740993", "3", "6");
    }

    @Test
    void refusesABodyThatIsUnreadableAsAWhole() throws IOException {
        served.put("p", COPY).ok();
        byte[] arrow = arrow("a");
        served.post("p", "application/vnd.apache.arrow.file", Arrays.copyOf(arrow, arrow.length / 2))
                .refused(400, "the request");
        served.post("p", "text/csv", "k,y\na,1\n".getBytes(UTF_8)).refused(400, "x_0");
        served.post("p", "text/csv", "k,x_0,x_1,more\na,1,2,3\n".getBytes(UTF_8))
                .refused(400, "more");
        served.post("p", "text/csv", "k,x_0,x_1\né,1,2\n".getBytes(StandardCharsets.ISO_8859_1))
                .refused(400, "encoding");
        served.post("p", "application/pdf", new byte[1]).refused(415, "text/csv");
        served.post("p", "text/csv", new byte[9], "Content-Encoding", "gzip").refused(400, "gzip");
        try (Socket socket = new Socket(
                served.service.address().getHost(), served.service.address().getPort())) {
            socket.getOutputStream()
                    .write(("POST /v1/pipelines/p/rows HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer "
                                    + Served.TOKEN + "\r\nContent-Length: 999\r\n\r\n" + row("cut short") + "\n")
                            .getBytes(UTF_8));
            socket.shutdownOutput();
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .doesNotContain("200 OK");
        }
        served.post("p", row("last")).ok();
        served.awaitFile("out.jsonl", row("last"));
    }

    @Test
    void statesItsLimitsOnSize() throws IOException {
        served.put("p", "steps:\n- read: {http: {}, schema: {x: 'f32[100000]'}}\n- write: {discard: true}\n")
                .ok();
        served.post("p", "text/csv", new byte[(16 << 20) + 1]).refused(413, "16.0 MiB");
        served.send(served.request("/v1/pipelines/p/rows")
                        .POST(HttpRequest.BodyPublishers.ofInputStream(
                                () -> new ByteArrayInputStream(new byte[17 << 20]))))
                .refused(413, "16.0 MiB");
        served.post("p", "text/csv", gzip(new byte[65 << 20]), "Content-Encoding", "gzip")
                .refused(413, "64.0 MiB");
        served.post("p", "{}\n".repeat(1000)).refused(413, "64.0 MiB");
        served.put("q", "#".repeat((1 << 20) + 1)).refused(413, "1.0 MiB");
    }

    @Test
    void badRowsGoToThePipelinesOwnRejects() {
        served.put("p", "steps:\n- read: {http: {}, schema: {n: i64}}\n- map: {n: 6 // n}\n- write: out.csv\n")
                .ok();
        JsonNode receipt = served.post("p", "{\"n\":2}\n{\"n\":\"two\"}\n{\"n\":0}\n{\"n\":3}")
                .ok();
        assertThat(List.of(
                        receipt.path("accepted").asInt(),
                        receipt.path("rejected").asInt()))
                .containsExactly(3, 1);
        assertThat(receipt.path("problems").toString()).contains("line 2", "two");
        served.awaitFile("out.csv", "n", "3", "2");
        Served.await(() -> assertThat(served.get("/v1/pipelines/p/rejects").text())
                .hasLineCount(2)
                .contains("line 2", "line 3", "zero"));
        assertThat(served.inspect("p").path("rejects").findValuesAsString("step"))
                .containsExactly("read", "map");
    }

    @Test
    void aWrongClockDoesNotMakeOtherRowsLate() {
        served.put(
                        "p",
                        "steps:\n- read: {http: {}, schema: {t: timestamp, n: i64}, time: t, delay: 0s, idle: 1h}\n- select: n\n- write: out.csv\n")
                .ok();
        served.post(
                        "p",
                        "{\"t\":\"%s\",\"n\":1}\n{\"t\":\"%s\",\"n\":2}"
                                .formatted(Instant.now().plus(Duration.ofHours(2)), Instant.now()))
                .ok();
        served.awaitFile("out.csv", "n", "2");
        assertThat(served.inspect("p").path("rejects").toString()).contains("ahead");
    }

    @Test
    void pushesBackWhileThePipelineIsBehind() {
        served.put("p", "steps:\n- read: {http: {}, schema: {x: 'f64[1024]'}}\n- write: {discard: true}\n")
                .ok();
        served.act("p", "pause").ok();
        String fortyMiB = "{}\n".repeat(5000);
        served.post("p", fortyMiB).ok();
        Served.Answer refused = served.post("p", fortyMiB);
        refused.refused(429, "behind");
        assertThat(refused.headers().firstValue("Retry-After")).isPresent();

        CompletableFuture<Served.Answer> held = CompletableFuture.supplyAsync(() -> served.post("p", "{}"));
        served.act("p", "resume").ok();
        held.join().ok();
        Served.await(() ->
                assertThat(served.inspect("p").path("rows_written").asLong()).isEqualTo(5001));
        Served.await(() ->
                assertThat(served.inspect("p").path("state_bytes").asLong()).isLessThan(1 << 20));
    }

    @Test
    void waitingRowsAreReadUnderANewSchemaOrRejected() {
        served.put("p", NUMBERS).ok();
        served.act("p", "pause").ok();
        served.post("p", "{\"n\":1}\n{\"n\":300}").ok();
        served.put("p", Served.COUNTER).refused(409, "acknowledged rows");
        served.put("p", NUMBERS.replace("i64", "u8, note: string").replace("out.csv", "out.jsonl"))
                .ok();
        served.act("p", "resume").ok();
        served.awaitFile("out.jsonl", "{\"n\":1,\"note\":\"\"}");
        Served.await(
                () -> assertThat(served.get("/v1/pipelines/p/rejects").text()).contains("300"));
    }

    @Test
    void aRenamedSourceRepeatsNothingAndATornRequestIsDropped() throws IOException {
        served.put("p", NUMBERS).ok();
        served.post("p", "{\"n\":1}").ok();
        served.awaitFile("out.csv", "n", "1");
        served.put("p", NUMBERS.replace("- read", "- id: renamed\n  read")).ok();
        served.service.close();
        Path log = folder.resolve("state/pipelines/p/inputs/default/" + "0".repeat(18) + ".log");
        Files.write(log, Arrays.copyOf(Files.readAllBytes(log), 30), StandardOpenOption.APPEND);
        served.restart();
        served.post("p", "{\"n\":2}").ok();
        served.awaitFile("out.csv", "n", "1", "2");
    }

    @Test
    void aHeaderThatAPowerCutFilledWithZerosIsNotTakenForAnotherVersion() throws IOException {
        served.put("p", NUMBERS).ok();
        served.post("p", "{\"n\":1}").ok();
        served.service.close();
        Path log = folder.resolve("state/pipelines/p/inputs/default/" + "0".repeat(18) + ".log");
        Files.write(log, Arrays.copyOf("MRI".getBytes(UTF_8), 64), StandardOpenOption.APPEND);
        served.restart();
        served.post("p", "{\"n\":2}").ok();
        served.awaitFile("out.csv", "n", "1", "2");
    }

    @Test
    void severalInputsGoByName() {
        String two = """
                steps:
                - {id: a, read: {http: {name: a}, schema: {a: i64}}}
                - {id: b, read: {http: {name: b}, schema: {b: i64}}}
                - {from: [a, b], zip: {}}
                - write: out.csv
                """;
        served.put("p", two.replace("name: b", "name: a")).refused(400, "name of its own");
        served.put("p", two.replace("name: b", "name: ../b")).refused(400, "input's name");
        served.put("p", two).ok();
        served.post("p", "{\"a\":1}").refused(404, "a, b");
        served.call("POST", "/v1/pipelines/p/rows?input=a", "{\"a\":1}").ok();
        served.call("POST", "/v1/pipelines/p/rows?input=b", "{\"b\":2}").ok();
        served.awaitFile("out.csv", "a,b", "1,2");
    }
}
