package dev.millrace.perf.sweep;

import static java.util.Objects.requireNonNull;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Rolling;
import dev.millrace.Sinks;
import dev.millrace.Sources;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/** One whole job through each way of running it, small and large. */
record JobTrials(Millrace engine, Path folder, List<Launcher> launchers) {
    private static final List<String> STEPS = List.of(
            "read: in.csv",
            "rolling: {by: key, compute: {usual: 'ewma(value, 0.1)'}}",
            "filter: value > 1.5 * usual",
            "select: [key, value]",
            "write: out.csv");

    record Reading(String key, double value) {}

    List<Trial> list() {
        List<Trial> trials = new ArrayList<>();
        for (int rows : List.of(1000, 10_000_000)) {
            String size = String.format(Locale.ROOT, ", %,d rows", rows);
            trials.add(new Trial("job", "DSL" + size, () -> files(rows, this::embedded)));
            trials.add(new Trial("job", "records" + size, () -> records(rows)));
            for (Launcher launcher : launchers) {
                trials.add(new Trial(
                        "job",
                        launcher.name() + size,
                        () -> files(rows, () -> launcher.time(folder, STEPS, "smooth"))));
            }
        }
        return trials;
    }

    private static Input input(int rows) {
        return Input.seeded(rows, Math.min(1000, rows / 100), true, Type.of(DType.F64));
    }

    private Trial.Times files(int rows, Callable<Trial.Times> both) throws Exception {
        Flow input = input(rows)
                .into(Pipeline.named("input"))
                .map("value", "value / 8")
                .select("key", "value");
        engine.run(input.write(Sinks.file(folder.resolve("in.csv"))).pipeline()).await();
        Files.deleteIfExists(folder.resolve("out.csv"));
        Trial.Times times = both.call();
        Trial.check(lines("out.csv"), lines("plain.csv"), 1e-5);
        return times;
    }

    private double lines(String file) throws IOException {
        try (Stream<String> lines = Files.lines(folder.resolve(file))) {
            return (double) lines.count();
        }
    }

    private static Flow steps(Flow rows) {
        return rows.rolling(Rolling.all().by("key").compute("usual", "ewma(value, 0.1)"))
                .filter("value > 1.5 * usual")
                .select("key", "value");
    }

    private Trial.Times embedded() throws Exception {
        return new Trial.Times(
                Stopwatch.seconds(() -> engine.run(
                                steps(Pipeline.named("job").read(Sources.file(folder.resolve("in.csv"))))
                                        .write(Sinks.file(folder.resolve("out.csv")))
                                        .pipeline())
                        .await()),
                Stopwatch.seconds(new PlainFiles(folder).job("smooth")));
    }

    /** The plain loop is a filter on the same Flux. */
    private Trial.Times records(int rows) throws Exception {
        Ticks ticks = input(rows).ticks();
        Flux<Reading> readings =
                Flux.range(0, rows).map(row -> new Reading((String) ticks.keys[row], ticks.values[row]));
        return Stopwatch.compare(
                () -> count(engine.flux(
                        steps(Pipeline.named("job").read(Sources.from(readings, Reading.class))), Reading.class)),
                () -> {
                    Smoothing job = new Smoothing();
                    return count(readings.filter(reading -> job.keeps(reading.key(), reading.value())));
                });
    }

    private static double count(Flux<Reading> readings) {
        return requireNonNull(readings.count().block()).doubleValue();
    }
}
