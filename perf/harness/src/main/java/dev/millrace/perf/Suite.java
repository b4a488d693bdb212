package dev.millrace.perf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Runs cases, one JVM at a time, and prints medians, spread and ratios. */
public final class Suite {
    private record Result(Case benchmark, String system, String configuration, List<Double> sortedRates) {
        double median() {
            return sortedRates.get(sortedRates.size() / 2);
        }

        String toJson() {
            return String.format(
                    Locale.ROOT,
                    "{\"case\": \"%s\", \"system\": \"%s\", \"rate\": %.6g, \"unit\": \"%s\"}",
                    benchmark.name(),
                    system,
                    median(),
                    benchmark.unit());
        }
    }

    private static final String USAGE =
            "usage: perf/run [--quick] [--json FILE] [--input-mib N] [--only SYSTEM] [CASE...] | perf/run sweep [--full] [REGEX]";

    /** What Hazelcast asks for, for its best speed. */
    private static final List<String> JET_FLAGS = List.of(
            "--add-modules=java.se",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-opens=java.management/sun.management=ALL-UNNAMED",
            "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED");

    /** The folder with a class path file for each module. */
    private final Path build = Path.of(requireNonNull(System.getProperty("perf.build")));

    private final List<String> jvmFlags =
            new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
    private final List<Case> cases = new ArrayList<>();
    private boolean quick;
    private String json = "";
    private String only = "";

    private Suite(Iterator<String> words) {
        while (words.hasNext()) {
            String word = words.next();
            if (word.equals("--quick")) {
                quick = true;
            } else if (word.equals("--json") && words.hasNext()) {
                json = words.next();
            } else if (word.equals("--only") && words.hasNext()) {
                only = words.next();
            } else if (word.equals("--input-mib") && words.hasNext()) {
                jvmFlags.add("-Dperf.input-mib=" + Integer.parseInt(words.next()));
            } else {
                cases.add(Case.ALL.stream()
                        .filter(known -> known.name().equals(word))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(USAGE + "\nthe cases are "
                                + Case.ALL.stream().map(Case::name).toList() + ", not " + word)));
            }
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        try {
            new Suite(List.of(arguments).iterator()).run();
        } catch (IllegalArgumentException | IllegalStateException problem) {
            System.err.println(problem.getMessage());
            System.exit(1);
        }
    }

    private void run() throws IOException, InterruptedException {
        List<Result> results = new ArrayList<>();
        List<BarChart.Bar> bars = new ArrayList<>();
        for (Case benchmark : cases.isEmpty()
                ? Case.ALL.stream()
                        .filter(known -> !known.name().startsWith("cuda-"))
                        .toList()
                : cases) {
            System.out.println(benchmark.name() + ", in " + benchmark.unit());
            int first = results.size();
            for (String system : benchmark.systems().stream()
                    .filter(system -> only.isEmpty() || only.equals(system))
                    .toList()) {
                results.add(measure(benchmark, system));
                print(results.getLast(), results.get(first));
                if (results.size() > first + 1 && benchmark.targets().containsKey(system)) {
                    bars.add(new BarChart.Bar(
                            benchmark.name() + " beside " + system,
                            results.get(first).median() / results.getLast().median(),
                            benchmark.targets().get(system),
                            results.getLast().configuration()));
                }
            }
        }
        BarChart.write(
                Path.of(requireNonNull(System.getProperty("perf.data"))).resolveSibling("benchmarks.html"),
                "Millrace's speed as a multiple of each peer's",
                Map.of("Benchmarks, with a line at each target", bars));
        if (!json.isEmpty()) {
            Files.writeString(
                    Path.of(json),
                    results.stream().map(Result::toJson).collect(Collectors.joining(",\n  ", "[\n  ", "\n]\n")));
        }
    }

    private Result measure(Case benchmark, String system) throws IOException, InterruptedException {
        List<String> command =
                new ArrayList<>(List.of(Path.of(requireNonNull(System.getProperty("java.home")), "bin", "java")
                        .toString()));
        command.addAll(jvmFlags);
        command.addAll(system.equals("jet") ? JET_FLAGS : List.of());
        // These make so little garbage that every round would be spent touching a large young space for the first time.
        command.addAll(benchmark.name().startsWith("link-") ? List.of("-Xmn32m") : List.of());
        // The first touch of a huge page can take milliseconds, which would be the whole of the figure.
        command.addAll(benchmark.name().equals(LatencyCase.NAME) ? List.of("-XX:+AlwaysPreTouch") : List.of());
        command.addAll(List.of(
                "-cp",
                Files.readString(build.resolve(benchmark.module(system) + ".classpath"))
                        .strip(),
                Measurement.class.getName(),
                system,
                benchmark.name(),
                String.valueOf(quick)));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(Map.of("ORT_DISABLE_TELEMETRY", "1", "HZ_PHONE_HOME_ENABLED", "false"));
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        Optional<String> line = output.lines()
                .filter(text -> text.startsWith(Measurement.RESULT))
                .findFirst();
        if (process.waitFor() != 0 || line.isEmpty()) {
            throw new IllegalStateException(system + " failed on " + benchmark.name() + ":\n" + output);
        }
        List<String> fields = List.of(line.get().split("\t", -1));
        return new Result(
                benchmark,
                system,
                fields.get(1),
                fields.stream().skip(2).map(Double::valueOf).sorted().toList());
    }

    private static void print(Result result, Result ours) {
        double ratio = ours.median() / result.median();
        Double target = result.benchmark().targets().get(result.system());
        String verdict = target == null
                ? ""
                : String.format(Locale.ROOT, " (target %s x: %s)", target, ratio >= target ? "met" : "MISSED");
        System.out.printf(
                Locale.ROOT,
                "  %-14s %,17.0f  %+4.0f%% %+4.0f%%  %-36s %s%n",
                result.system(),
                result.median(),
                100 * (result.sortedRates().getFirst() / result.median() - 1),
                100 * (result.sortedRates().getLast() / result.median() - 1),
                result.configuration(),
                result.equals(ours) ? "" : String.format(Locale.ROOT, "millrace is %.2f x%s", ratio, verdict));
    }
}
