package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The service and its client as processes of their own. */
@Timeout(240)
class ServeTest {
    private static final String COPY = "name: copy\nsteps:\n- read: {http: {}, schema: {n: i64}}\n- write: out.csv\n";
    private static final String PIPELINE = "/v1/pipelines/copy";
    private static final int ROWS_PER_POST = 50;

    @TempDir
    Path folder;

    private final List<Process> started = new ArrayList<>();

    @AfterEach
    void endProcesses() {
        started.forEach(process -> process.destroyForcibly().onExit().join());
    }

    private Process start(String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(Jvm.command(Jvm.USUAL_FLAGS, Main.class, arguments))
                .directory(folder.toFile())
                .redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.startsWith("MILLRACE_"));
        started.add(builder.start());
        return started.getLast();
    }

    private static URI link(Process process) {
        return process.inputReader()
                .lines()
                .filter(line -> line.contains("?token="))
                .findFirst()
                .map(line -> URI.create(line.replaceFirst(".* ", "")))
                .orElseThrow();
    }

    private String millrace(int exit, String... arguments) throws IOException, InterruptedException {
        Process process = start(arguments);
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isEqualTo(exit);
        assertThat(output).doesNotContain("\tat ");
        return output;
    }

    private static HttpRequest.Builder request(URI link, String path) {
        return HttpRequest.newBuilder(link.resolve(path))
                .header("Authorization", "Bearer " + link.getQuery().replace("token=", ""));
    }

    private static String rows(long post) {
        return LongStream.range(post * ROWS_PER_POST, (post + 1) * ROWS_PER_POST)
                .mapToObj(n -> "{\"n\":" + n + "}\n")
                .collect(Collectors.joining());
    }

    @Test
    void noAcknowledgedRowIsLostOrRepeatedWhenTheServiceIsKilled() throws Exception {
        Files.writeString(folder.resolve("p.yaml"), COPY);
        AtomicLong posts = new AtomicLong();
        Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
        for (int life = 0; life < 3; life++) {
            Process service = start("serve", "--port", "0", "--checkpoint-every", "100ms");
            URI link = link(service);
            if (life == 0) {
                assertThat(millrace(0, "submit", "p.yaml")).contains("copy is running");
            }
            CountDownLatch enough = new CountDownLatch(300 + 77 * life);
            try (HttpClient http = HttpClient.newHttpClient();
                    ExecutorService clients = Executors.newCachedThreadPool()) {
                IntStream.range(0, 4)
                        .forEach(_ -> clients.execute(() -> {
                            while (service.isAlive()) {
                                long post = posts.getAndIncrement();
                                if (http.sendAsync(
                                                request(link, "/v1/pipelines/copy/rows")
                                                        .POST(HttpRequest.BodyPublishers.ofString(rows(post)))
                                                        .build(),
                                                HttpResponse.BodyHandlers.discarding())
                                        .handle((response, lost) -> lost == null && response.statusCode() == 200)
                                        .join()) {
                                    acknowledged.add(post);
                                    enough.countDown();
                                }
                            }
                        }));
                try {
                    enough.await();
                } finally {
                    service.destroyForcibly();
                }
            }
        }
        Process service = start("serve", "--port", "0");
        long last = posts.get();
        try (HttpClient http = HttpClient.newHttpClient()) {
            http.send(
                    request(link(service), "/v1/pipelines/copy/rows")
                            .POST(HttpRequest.BodyPublishers.ofString(rows(last)))
                            .build(),
                    HttpResponse.BodyHandlers.discarding());
        }
        while (!Files.readString(folder.resolve("out.csv")).contains("\n" + last * ROWS_PER_POST + "\n")) {
            Thread.sleep(50);
        }
        service.toHandle().destroy();
        assertThat(service.waitFor()).isZero();

        List<Long> written = Files.readAllLines(folder.resolve("out.csv")).stream()
                .skip(1)
                .map(Long::valueOf)
                .toList();
        assertThat(Set.copyOf(written).size()).isEqualTo(written.size());
        Map<Long, Long> rowsByPost =
                written.stream().collect(Collectors.groupingBy(n -> n / ROWS_PER_POST, Collectors.counting()));
        assertThat(rowsByPost.keySet()).containsAll(acknowledged);
        assertThat(rowsByPost.values()).containsOnly((long) ROWS_PER_POST);
    }

    @Test
    void pipelinesRunOnAClusterAndOutliveAWorker() throws Exception {
        String coordinator;
        try (DatagramSocket free = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            coordinator = "127.0.0.1:" + free.getLocalPort();
        }
        Files.writeString(folder.resolve("secret.txt"), "the secret of a test cluster");
        Function<String, String[]> joining =
                command -> (command + " --cluster " + coordinator + " --secret-file secret.txt").split(" ");
        start(joining.apply("coordinator"));
        Process first = start(joining.apply("worker --name w1"));
        URI link = link(start(joining.apply("serve --port 0 --checkpoint-every 100ms")));
        String sums = COPY.replace("- write", "- rolling: {rows: all, compute: {total: sum(n)}}\n- write");
        try (HttpClient http = HttpClient.newHttpClient()) {
            Caller call = (method, path, body) -> http.send(
                            request(link, path)
                                    .method(method, HttpRequest.BodyPublishers.ofString(body))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString())
                    .body();
            assertThat(call.send("PUT", PIPELINE, "steps:\n- read: {path: secret.txt, format: csv}\n- write: a.csv"))
                    .contains("belongs to the service");
            await(() -> call.send("PUT", PIPELINE, sums), "\"running\"");
            call.send("POST", PIPELINE + "/rows", "{\"n\":1}\n{\"n\":2}");
            await(() -> call.send("GET", PIPELINE, ""), "\"device\":\"w1/cpu\"");
            await(() -> call.send("GET", PIPELINE, ""), "\"rows_written\":2");
            assertThat(call.send("GET", PIPELINE + "/tap?step=rolling", "")).contains("on workers");

            first.destroyForcibly();
            assertThat(call.send("POST", PIPELINE + "/rows", "{\"n\":4}")).contains("\"accepted\":1");
            start(joining.apply("worker --name w2"));
            await(() -> call.send("GET", PIPELINE, ""), "\"device\":\"w2/cpu\"");
            await(() -> Files.readString(folder.resolve("out.csv")), "4,7\n");
            assertThat(folder.resolve("out.csv")).hasContent("n,total\n1,1\n2,3\n4,7");
            assertThat(call.send("GET", "/metrics", "")).containsPattern("millrace_stage_rows_in_total.*rolling");
        }
    }

    private interface Caller {
        String send(String method, String path, String body) throws IOException, InterruptedException;
    }

    private static void await(Callable<String> text, String wanted) throws Exception {
        Instant deadline = Instant.now().plusSeconds(90);
        for (String now = text.call(); !now.contains(wanted); now = text.call()) {
            assertThat(Instant.now()).as("%s in %s", wanted, now).isBefore(deadline);
            Thread.sleep(100);
        }
    }

    @Test
    void theClientManagesAServiceOverTls() throws Exception {
        makeCertificate();
        Files.writeString(
                folder.resolve("count.yaml"),
                "params: {by: 1}\nsteps:\n- read: {generate: {}}\n- throttle: 50\n- map: {x: 'i * 0 + ${by}'}\n- write: {discard: true}\n");
        Files.writeString(
                folder.resolve("key.yaml"), "steps:\n- read: {path: key.pem, format: csv}\n- write: out.csv\n");
        URI link = link(start("serve", "--port", "0", "--tls-cert", "cert.pem", "--tls-key", "key.pem"));
        assertThat(link).hasScheme("https").hasHost("127.0.0.1");
        assertThat(Files.getPosixFilePermissions(folder.resolve(".millrace/token")))
                .hasSize(2);

        assertThat(millrace(1, "list")).contains("certif");
        assertThat(millrace(2, "submit", "key.yaml", "--ca", "cert.pem")).contains("belongs to the service");
        assertThat(millrace(0, "submit", "count.yaml", "--set", "by=7", "--ca", "cert.pem"))
                .contains("count is running");
        assertThat(millrace(0, "tap", "count", "map", "--limit", "2", "--ca", "cert.pem")
                        .lines())
                .hasSize(2)
                .allMatch(row -> row.endsWith("\"x\":7}"));
        assertThat(millrace(0, "top", "count", "--ca", "cert.pem")).containsPattern("throttle +stateful +cpu");
        assertThat(millrace(0, "stop", "count", "--ca", "cert.pem")).contains("count is paused");
        assertThat(millrace(0, "list", "--ca", "cert.pem", "--url", link.toString(), "--state", "none"))
                .containsPattern("count +paused");
    }

    private void makeCertificate() throws Exception {
        Path store = folder.resolve("store.p12");
        assertThat(new ProcessBuilder(
                                System.getProperty("java.home") + "/bin/keytool",
                                "-genkeypair",
                                "-alias",
                                "a",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=test",
                                "-ext",
                                "san=ip:127.0.0.1",
                                "-keystore",
                                store.toString(),
                                "-storepass",
                                "password")
                        .start()
                        .waitFor())
                .isZero();
        KeyStore keys = KeyStore.getInstance(store.toFile(), "password".toCharArray());
        BiFunction<String, byte[], String> pem = (kind, bytes) -> "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                .formatted(kind, Base64.getMimeEncoder().encodeToString(bytes), kind);
        Files.writeString(
                folder.resolve("cert.pem"),
                pem.apply("CERTIFICATE", keys.getCertificate("a").getEncoded()));
        Files.writeString(
                folder.resolve("key.pem"),
                pem.apply(
                        "PRIVATE KEY",
                        keys.getKey("a", "password".toCharArray()).getEncoded()));
    }

    @Test
    void aSingleRunShowsItsPageButTakesNoPosts() throws Exception {
        Files.writeString(folder.resolve("p.yaml"), COPY);
        assertThat(millrace(2, "run", "p.yaml")).contains("p.yaml:3", "millrace serve");
        Files.writeString(
                folder.resolve("p.yaml"),
                "name: one run\nsteps:\n- read: {generate: {}}\n- throttle: 50\n- write: {discard: true}\n");
        URI link = link(start("run", "p.yaml", "--ui"));
        try (HttpClient http = HttpClient.newHttpClient()) {
            assertThat(http.send(HttpRequest.newBuilder(link).build(), HttpResponse.BodyHandlers.ofString())
                            .body())
                    .contains("<title>Millrace");
            assertThat(http.send(request(link, "/v1/pipelines/one-run").build(), HttpResponse.BodyHandlers.ofString())
                            .body())
                    .contains("\"running\"", "throttle");
            assertThat(http.send(
                                    request(link, "/v1/pipelines/one-run")
                                            .DELETE()
                                            .build(),
                                    HttpResponse.BodyHandlers.discarding())
                            .statusCode())
                    .isEqualTo(405);
        }
    }
}
