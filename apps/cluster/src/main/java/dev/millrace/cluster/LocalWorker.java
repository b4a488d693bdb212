package dev.millrace.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.plan.Settings;
import dev.millrace.spi.Access;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A worker in a child process. It reads the secret from its standard input, and ends when that does. */
public final class LocalWorker {
    private static final Duration EXIT_PATIENCE = Duration.ofSeconds(5);

    /** The flags that a child shares with its parent. Agents, ports and output files are the parent's own. */
    private static final Pattern SHARED_FLAG = Pattern.compile(
            "(--add-|--enable-|--sun-misc|-Xm|-Xss|-Xlog:disable|-XX:[+-]|-XX:(AOTCache|SharedArchiveFile|Tiered|Max)|-D(?!com\\.sun\\.management)).*");

    /** Ctrl-C and SIGTERM can reach the whole process group, but the workers must outlive the draining that they start. */
    private static final List<String> DEAF_TO_INTERRUPTS =
            List.of("/bin/sh", "-c", "trap '' INT TERM; exec \"$@\"", "sh");

    private final String name;
    private final Process process;
    private final CompletableFuture<String> lastLine = new CompletableFuture<>();

    LocalWorker(String name, String coordinator, String secret, Settings settings, Runnable onExit) throws IOException {
        this.name = name;
        List<String> command = new ArrayList<>(DEAF_TO_INTERRUPTS);
        command.add(Path.of(requireNonNull(System.getProperty("java.home")), "bin", "java")
                .toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(SHARED_FLAG.asMatchPredicate())
                .forEach(command::add);
        command.addAll(List.of(
                LocalWorker.class.getName(),
                name,
                coordinator,
                String.valueOf(settings.lanes()),
                String.valueOf(settings.memoryBytes())));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("CLASSPATH", requireNonNull(System.getProperty("java.class.path")));
        process = builder.start();
        process.getOutputStream().write((secret + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
        Thread.ofPlatform().daemon().name("millrace-" + name).start(() -> {
            lastLine.complete(process.inputReader(UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("\t") && !line.startsWith("WARNING"))
                    .reduce("", (_, later) -> later));
            onExit.run();
        });
    }

    /** Why it has ended, if it has. */
    Optional<String> lastWords() {
        return lastLine.isDone() ? Optional.of(name + " has ended: " + lastLine.join()) : Optional.empty();
    }

    void dismiss() {
        try {
            process.getOutputStream().close();
        } catch (IOException _) {
            // It has ended already.
        }
    }

    void awaitExit() {
        if (process.onExit()
                .completeOnTimeout(process, EXIT_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join()
                .isAlive()) {
            process.toHandle().destroyForcibly();
        }
    }

    /** Takes a name, the coordinator's address, the lanes and the memory budget. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        BufferedReader parent = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        Network network = Network.of(
                new Access(arguments[1], null, null, null),
                Optional.of(Network.secret(Objects.requireNonNullElse(parent.readLine(), ""))),
                Clusters.QUIETLY);

        Worker worker = new Worker(
                network, arguments[0], Integer.parseInt(arguments[2]), Long.parseLong(arguments[3]), false, _ -> {});
        Thread.ofPlatform().daemon().start(() -> {
            parent.lines().forEach(_ -> {});
            worker.leaveWithin(Duration.ZERO);
        });
        try {
            worker.run();
        } catch (PipelineException problem) {
            System.err.println(Messages.reason(problem));
        }
    }
}
