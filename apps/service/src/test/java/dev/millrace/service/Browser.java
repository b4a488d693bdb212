package dev.millrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.service.web.Json;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Headless Chromium, through its WebDriver. */
final class Browser implements AutoCloseable {
    private static final Pattern PORT = Pattern.compile("successfully on port (\\d+)");

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Process driver;
    private String session;

    Browser(Path program, Path folder) throws IOException {
        Path log = folder.resolve("chromedriver.log");
        driver = new ProcessBuilder(program.toString(), "--port=0")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            Served.await(() -> assertThat(log).content().containsPattern(PORT));
            session = "http://127.0.0.1:"
                    + PORT.matcher(Files.readString(log))
                            .results()
                            .findFirst()
                            .orElseThrow()
                            .group(1) + "/session";
            List<String> flags = new ArrayList<>(List.of(
                    "--headless",
                    "--disable-gpu",
                    "--disable-quic",
                    "--no-first-run",
                    "--disable-background-networking",
                    "--disable-component-update",
                    "--disable-sync",
                    "--disable-dev-shm-usage",
                    "--window-size=1600,1100",
                    "--user-data-dir=" + folder.resolve("profile"),
                    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"));
            flags.addAll(System.getProperty("user.name").equals("root") ? List.of("--no-sandbox") : List.of());
            session += "/"
                    + command(
                                    "",
                                    Map.of(
                                            "capabilities",
                                            Map.of(
                                                    "alwaysMatch",
                                                    Map.of(
                                                            "goog:chromeOptions",
                                                            Map.of("args", flags),
                                                            "goog:loggingPrefs",
                                                            Map.of("browser", "SEVERE")))))
                            .path("sessionId")
                            .asString();
        } catch (AssertionError | RuntimeException problem) {
            driver.destroy();
            throw problem;
        }
    }

    static Optional<Path> driverOnPath() {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH"))
                .map(directory -> Path.of(directory, "chromedriver"))
                .filter(Files::isExecutable)
                .findFirst();
    }

    private JsonNode command(String path, Object body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(session + path))
                .POST(HttpRequest.BodyPublishers.ofString(Json.MAPPER.writeValueAsString(body)))
                .build();
        HttpResponse<String> response =
                http.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return Json.MAPPER.readTree(response.body()).path("value");
    }

    void open(URI page) {
        command("/url", Map.of("url", page.toString()));
    }

    JsonNode evaluate(String expression, Object... arguments) {
        return command("/execute/sync", Map.of("script", "return " + expression, "args", arguments));
    }

    /** Tries until the element is there to be clicked. */
    void click(String selector) {
        Served.await(() -> command(element(selector) + "/click", Map.of()));
    }

    void type(String selector, String text) {
        command(element(selector) + "/clear", Map.of());
        command(element(selector) + "/value", Map.of("text", text));
    }

    private String element(String selector) {
        return "/element/"
                + command("/element", Map.of("using", "css selector", "value", selector))
                        .iterator()
                        .next()
                        .asString();
    }

    void awaitText(String selector, String pattern) {
        Served.await(() -> assertThat(evaluate("document.querySelector(arguments[0])?.textContent ?? ''", selector)
                        .asString())
                .containsPattern(pattern));
    }

    List<String> errors() {
        return command("/se/log", Map.of("type", "browser")).findValuesAsString("message");
    }

    @Override
    public void close() {
        try (http) {
            http.sendAsync(
                            HttpRequest.newBuilder(URI.create(session)).DELETE().build(),
                            HttpResponse.BodyHandlers.discarding())
                    .join();
        } finally {
            driver.destroy();
            driver.onExit().join();
        }
    }
}
