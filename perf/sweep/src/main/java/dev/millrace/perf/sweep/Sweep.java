package dev.millrace.perf.sweep;

import static java.util.Objects.requireNonNull;

import dev.millrace.Millrace;
import dev.millrace.perf.BarChart;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Times the trials whose titles match, prints the slowest first, and writes a report. */
public final class Sweep {
    private record Result(Trial trial, Trial.Times times, String reason) {
        BarChart.Bar bar() {
            return new BarChart.Bar(trial.name(), times.ratio(), 1, reason);
        }
    }

    private Sweep() {}

    /** Takes {@code --full} for every type at every shape, and a regular expression. */
    public static void main(String[] arguments) throws Exception {
        boolean full = List.of(arguments).contains("--full");
        Pattern wanted = Pattern.compile(
                Stream.of(arguments).filter(word -> !word.equals("--full")).collect(Collectors.joining("|")));
        Path data = Path.of(requireNonNull(System.getProperty("perf.data")));
        Path folder = Files.createDirectories(data.resolve("sweep/files"));
        List<Launcher> launchers =
                List.of(new Launcher.Command(data.resolve("../../millrace").normalize()), new Launcher.Served());
        List<Result> results = new ArrayList<>();
        try (Millrace engine = Millrace.builder().device("cpu").start()) {
            for (Trial trial : Stream.of(
                            new FunctionTrials(engine, folder, launchers).list(full),
                            new StepTrials(engine, folder, launchers).list(full),
                            new FormatTrials(engine, folder, launchers).list(),
                            new JobTrials(engine, folder, launchers).list(),
                            new ScalingTrials(engine).list())
                    .flatMap(List::stream)
                    .filter(trial -> wanted.matcher(trial.title()).find())
                    .toList()) {
                System.err.print(trial.title() + " ... ");
                Trial.Times times = trial.measure().call();
                System.err.printf(Locale.ROOT, "%.2f%n", times.ratio());
                results.add(new Result(trial, times, times.ratio() < 1 ? reason(trial) : ""));
            }
        }
        results.sort(Comparator.comparingDouble(result -> result.times().ratio()));
        for (Result result : results) {
            System.out.printf(
                    Locale.ROOT,
                    "%7.2f x %10.3f ms  %s  %s%n",
                    result.times().ratio(),
                    1e3 * result.times().millrace(),
                    result.trial().title(),
                    result.reason());
        }
        BarChart.write(
                data.resolveSibling("sweep.html"),
                "Millrace's speed as a multiple of a plain Java loop's",
                results.stream()
                        .collect(Collectors.groupingBy(
                                result -> result.trial().group(),
                                TreeMap::new,
                                Collectors.mapping(Result::bar, Collectors.toList()))));
    }

    private static String reason(Trial trial) throws IOException {
        return Tables.rows("reasons.txt").stream()
                .filter(row ->
                        Pattern.compile(row.getFirst()).matcher(trial.title()).find())
                .map(List::getLast)
                .findFirst()
                .orElse("NO REASON IS KNOWN");
    }
}
