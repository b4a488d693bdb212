package dev.millrace.perf;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A gigabyte of CSV with a time, a key and a value, to be cut into one-minute windows for each key. A system writes CSV
 * files to {@link #output} whose lines end with the count, the mean, the least and the greatest value.
 */
public final class CsvCase {
    public static final long WINDOW_MS = 60_000;

    private static final int ROWS = 23_400_000;
    private static final int KEYS = 1000;
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    private final Path folder = Path.of(requireNonNull(System.getProperty("perf.data")));
    private final StreamCase.Tally expected = new StreamCase.Tally();

    public final Path input = folder.resolve("readings.csv");
    public final Path output = folder.resolve("windows");

    /** The file is kept for the next system. */
    public CsvCase() throws IOException {
        Files.createDirectories(output);
        Path partial = folder.resolve("readings.part");
        boolean writes = !Files.exists(input);
        try (Writer text = writes ? Files.newBufferedWriter(partial) : Writer.nullWriter()) {
            text.write("time,key,value\n");
            generate(writes ? text : null);
        }
        if (writes) {
            Files.move(partial, input);
        }
    }

    /** One row each millisecond. */
    private void generate(@Nullable Writer text) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        for (long first = 0; first < ROWS; first += WINDOW_MS) {
            Map<Integer, DoubleSummaryStatistics> windows = new HashMap<>();
            for (long row = first; row < Math.min(ROWS, first + WINDOW_MS); row++) {
                int key = random.nextInt(KEYS);
                double value = random.nextInt(100_000) / 1000.0;
                windows.computeIfAbsent(key, _ -> new DoubleSummaryStatistics()).accept(value);
                if (text != null) {
                    text.write(START.plusMillis(row) + ",sensor-" + key + "," + value + "\n");
                }
            }
            windows.values()
                    .forEach(window -> expected.add(
                            1,
                            StreamCase.windowScore(
                                    window.getCount(), window.getAverage(), window.getMin(), window.getMax())));
        }
    }

    /** The job is run once for each pass. */
    public Workload workload(Callable<Long> once, AutoCloseable resources) {
        return new JobWorkload(
                passes -> {
                    long fromNs = once.call();
                    for (int pass = 1; pass < passes; pass++) {
                        long calledNs = System.nanoTime();
                        fromNs += once.call() - calledNs;
                    }
                    return fromNs;
                },
                ROWS,
                () -> outputs().forEach(file -> file.toFile().delete()),
                _ -> check(),
                resources);
    }

    private List<Path> outputs() {
        try (Stream<Path> files = Files.list(output)) {
            return files.toList();
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
    }

    private void check() {
        StreamCase.Tally found = new StreamCase.Tally();
        for (Path file : outputs()) {
            try (Stream<String> lines = Files.lines(file)) {
                lines.filter(line -> line.contains("sensor-"))
                        .map(line -> List.of(line.split(",", -1)).reversed())
                        .forEach(cells -> found.add(
                                1,
                                StreamCase.windowScore(
                                        Long.parseLong(cells.get(3)),
                                        Double.parseDouble(cells.get(2)),
                                        Double.parseDouble(cells.get(1)),
                                        Double.parseDouble(cells.get(0)))));
            } catch (IOException problem) {
                throw new UncheckedIOException(problem);
            }
        }
        found.check(expected, 1);
    }
}
