package dev.millrace.perf.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.service.Service;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs a pipeline file in a folder, beside one of {@link PlainFiles}' jobs, with all that a user waits for. */
sealed interface Launcher {
    String name();

    /** Takes the entries of the pipeline's steps, and the plain job's name and arguments. */
    Trial.Times time(Path folder, List<String> steps, String... plainJob) throws Exception;

    private static String pipeline(List<String> steps) {
        return steps.stream().collect(Collectors.joining("\n  - ", "name: job\nsteps:\n  - ", "\n"));
    }

    /** Each side is a process of its own. */
    record Command(Path millrace) implements Launcher {
        @Override
        public String name() {
            return "command line";
        }

        @Override
        public Trial.Times time(Path folder, List<String> steps, String... plainJob) throws Exception {
            Files.writeString(folder.resolve("job.yaml"), pipeline(steps));
            Stream<String> java = Stream.of(
                    ProcessHandle.current().info().command().orElseThrow(),
                    "-cp",
                    home(PlainFiles.class) + File.pathSeparator + home(DType.class),
                    PlainFiles.class.getName());
            List<String> plain = Stream.concat(java, Stream.of(plainJob)).toList();
            return new Trial.Times(
                    Stopwatch.coldSeconds(() -> execute(folder, List.of(millrace.toString(), "run", "job.yaml"))),
                    Stopwatch.coldSeconds(() -> execute(folder, plain)));
        }

        /** The loop's process gets no more jars than it needs, as each would slow its start. */
        private static Path home(Class<?> type) throws URISyntaxException {
            CodeSource source = requireNonNull(type.getProtectionDomain().getCodeSource());
            return Path.of(requireNonNull(source.getLocation()).toURI());
        }

        private static void execute(Path folder, List<String> command) throws IOException, InterruptedException {
            Process process = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.waitFor() != 0) {
                throw new IllegalStateException(output);
            }
        }
    }

    /** From the submission until the pipeline has finished and is deleted. */
    record Served() implements Launcher {
        @Override
        public String name() {
            return "service";
        }

        @Override
        public Trial.Times time(Path folder, List<String> steps, String... plainJob) throws Exception {
            try (Service service = Service.builder()
                            .port(0)
                            .root(folder)
                            .state(folder.resolveSibling("state-" + UUID.randomUUID()))
                            .start();
                    HttpClient client = HttpClient.newHttpClient()) {
                return new Trial.Times(
                        Stopwatch.seconds(() -> submit(client, service, pipeline(steps))),
                        Stopwatch.seconds(new PlainFiles(folder).job(plainJob)));
            }
        }

        private static void submit(HttpClient client, Service service, String pipeline)
                throws IOException, InterruptedException {
            String status = call(client, service, "PUT", pipeline);
            while (!status.matches("(?s).*\"state\": ?\"finished\".*")) {
                if (status.matches("(?s).*\"state\": ?\"failed\".*")) {
                    throw new IllegalStateException(status);
                }
                Thread.sleep(2);
                status = call(client, service, "GET", "");
            }
            call(client, service, "DELETE", "");
        }

        private static String call(HttpClient client, Service service, String method, String body)
                throws IOException, InterruptedException {
            HttpResponse<String> reply = client.send(
                    HttpRequest.newBuilder(service.address().resolve("/v1/pipelines/job"))
                            .header("Authorization", "Bearer " + service.token())
                            .method(method, HttpRequest.BodyPublishers.ofString(body))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            if (reply.statusCode() >= 300) {
                throw new IllegalStateException(reply.body());
            }
            return reply.body();
        }
    }
}
