package dev.millrace.perf.sweep;

import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Sinks;
import dev.millrace.Sources;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/** Each step from planning to the last result: over batches in memory, over records, and between npy files. */
record StepTrials(Millrace engine, Path folder, List<Launcher> launchers) {
    private static final int ELEMENTS = 2_000_000;
    private static final int FEW_ROWS = 10_000;
    private static final int KEYS = 1000;
    private static final Type NUMBER = Type.of(DType.F64);
    private static final List<Type> SCALARS =
            Stream.of("f64", "f32", "i64", "i32").map(Type::parse).toList();
    private static final List<Type> TENSORS =
            Stream.of("f32[4]", "f64[33]", "f32[1024]").map(Type::parse).toList();

    private static final List<String> COLUMNS = List.of("at", "key", "value");
    private static final List<String> READING = List.of(
            "{id: times, read: {path: at.npy, column: at}}",
            "{id: keys, read: {path: key.npy, column: key}}",
            "{id: values, read: {path: value.npy, column: value}}",
            "{from: [times, keys, values], zip: {}}",
            "{id: in, time: {column: at, delay: 5ms}}");
    private static final List<String> WRITING = List.of("map: {y: f64(y)}", "select: y", "write: out.npy");

    record Tick(Instant at, String key, double value) {}

    /** Unless it is {@code full}, numbers and strings take turns as keys, and so do small and large files. */
    List<Trial> list(boolean full) throws IOException {
        List<Trial> trials = new ArrayList<>();
        int turn = 0;
        for (Step step : Step.ALL) {
            for (Type type : Stream.concat(SCALARS.stream(), step.takesTensors() ? TENSORS.stream() : Stream.empty())
                    .toList()) {
                for (boolean textKeys : Trial.inTurn(List.of(false, true), turn++, full)) {
                    String name = step.name() + " of " + type + " by " + (textKeys ? "string" : "i64");
                    trials.add(new Trial("step", name, () -> batches(step, type, textKeys)));
                }
            }
            trials.add(new Trial("records", "step " + step.name(), () -> records(step)));
        }
        for (List<String> row : Tables.rows("steps.txt")) {
            turn++;
            for (Launcher launcher : launchers) {
                for (boolean isLarge : Trial.inTurn(List.of(false, true), turn + launchers.indexOf(launcher), full)) {
                    trials.add(new Trial(
                            launcher.name(),
                            "step " + row.getFirst() + Trial.size(isLarge),
                            () -> files(launcher, row, isLarge ? ELEMENTS : FEW_ROWS)));
                }
            }
        }
        return trials;
    }

    private Trial.Times batches(Step step, Type type, boolean textKeys) throws Exception {
        Input input =
                Input.seeded(ELEMENTS / Math.max(1, type.size() / 4), type.size() > 100 ? 10 : KEYS, textKeys, type);
        return Stopwatch.compare(
                () -> Sums.ofBatches(engine, step.over(input::into)),
                () -> StepLoops.named(step.name()).applyAsDouble(input.ticks()));
    }

    /** The plain loop gathers the same Flux into its arrays. */
    private Trial.Times records(Step step) throws Exception {
        Ticks ticks = Ticks.seeded(ELEMENTS / 2, KEYS, true, 1);
        Flux<Tick> records = Flux.range(0, ticks.count)
                .map(row -> new Tick(
                        Instant.ofEpochSecond(0, ticks.times[row]), (String) ticks.keys[row], ticks.values[row]));
        return Stopwatch.compare(
                () -> Sums.ofRecords(
                        engine,
                        step.over(pipeline -> pipeline.read(
                                Sources.from(records, Tick.class).finite().time("at", Ticks.DISORDER)))),
                () -> StepLoops.named(step.name()).applyAsDouble(gather(records, ticks.count)));
    }

    private static Ticks gather(Flux<Tick> records, int count) {
        Ticks ticks = new Ticks(new long[count], new Object[count], new double[count]);
        int[] row = {0};
        records.subscribe(tick -> {
            ticks.times[row[0]] = Timestamps.of(tick.at());
            ticks.keys[row[0]] = tick.key();
            ticks.values[row[0]++] = tick.value();
        });
        return ticks;
    }

    private Trial.Times files(Launcher launcher, List<String> row, int rows) throws Exception {
        Input input = Input.seeded(rows, KEYS, false, NUMBER);
        for (String column : COLUMNS) {
            engine.run(input.into(Pipeline.named("input"))
                            .select(column)
                            .write(Sinks.file(folder.resolve(column + ".npy")))
                            .pipeline())
                    .await();
        }
        engine.run(Pipeline.named("table")
                        .read(Sources.of(Step.WEIGHTS, Step.Weight.class))
                        .write(Sinks.file(folder.resolve("weights.csv")))
                        .pipeline())
                .await();
        List<String> steps = Stream.of(READING, row.subList(1, row.size()), WRITING)
                .flatMap(List::stream)
                .toList();
        Trial.Times times = launcher.time(folder, steps, "step", row.getFirst());
        new PlainFiles(folder).checkSum();
        return times;
    }
}
