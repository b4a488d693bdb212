package dev.millrace.perf.sweep;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Sinks;
import dev.millrace.Sources;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/** Each format, written from memory and read back with its types inferred, from planning to the end. */
record FormatTrials(Millrace engine, Path folder, List<Launcher> launchers) {
    private static final int TEXT_VALUES = 1_000_000;
    private static final int BINARY_VALUES = 16_000_000;
    private static final int FEW_VALUES = 10_000;
    private static final Content NUMBERS = new Content(Type.of(DType.F64), false);
    private static final Content TENSORS = new Content(Type.of(DType.F32, 33), false);
    private static final List<String> TEXT = List.of("csv", "tsv", "jsonl", "csv.gz");

    /** A table has a time and a key before its value. */
    private record Content(Type type, boolean isTable) {
        @Override
        public String toString() {
            return isTable ? "a table" : type.toString();
        }
    }

    List<Trial> list() {
        List<Trial> trials = new ArrayList<>();
        for (String format : List.of("csv", "tsv", "jsonl", "csv.gz", "npy", "arrow")) {
            for (Content content : Stream.concat(
                            Stream.of("f64", "i64", "f32[4]", "f32[33]", "f32[1024]")
                                    .map(type -> new Content(Type.parse(type), false)),
                            Stream.of(new Content(Type.of(DType.F64), true)).filter(_ -> TEXT.contains(format)))
                    .toList()) {
                trials.add(new Trial("format", "write " + format + " of " + content, () -> write(format, content)));
                trials.add(new Trial("format", "read " + format + " of " + content, () -> read(format, content)));
            }
            trials.add(new Trial("records", "write " + format, () -> writeRecords(format)));
            trials.add(new Trial("records", "read " + format, () -> readRecords(format)));
            for (Launcher launcher : launchers) {
                for (boolean isLarge : List.of(false, true)) {
                    Content content = isLarge == (launcher instanceof Launcher.Command) ? NUMBERS : TENSORS;
                    String name = format + " of " + content + Trial.size(isLarge);
                    int values = isLarge ? values(format, content) : FEW_VALUES;
                    trials.add(new Trial(
                            launcher.name(), "write " + name, () -> write(launcher, format, content, values)));
                    trials.add(
                            new Trial(launcher.name(), "read " + name, () -> read(launcher, format, content, values)));
                }
            }
        }
        trials.add(new Trial("format", "read wav", () -> {
            Path file = folder.resolve("sound.wav");
            FormatLoops.writeWav(file, BINARY_VALUES);
            return Stopwatch.compare(
                    () -> Sums.ofBatches(engine, sums(file)), () -> FormatLoops.read(file, false, DType.I16));
        }));
        return trials;
    }

    private static int values(String format, Content content) {
        return TEXT.contains(format) ? TEXT_VALUES : content.type().isScalar() ? BINARY_VALUES / 4 : BINARY_VALUES;
    }

    private static Input input(int values, Content content) {
        return Input.seeded(values / content.type().size(), 1000, content.isTable(), content.type());
    }

    private Path save(Flow rows, String format, Content content) {
        Path file = folder.resolve("millrace." + format);
        Flow divided = rows.map("value", content.type().element().isFloat() ? "value / 7" : "value");
        engine.run((content.isTable() ? divided : divided.select("value"))
                        .write(Sinks.file(file))
                        .pipeline())
                .await();
        return file;
    }

    private Path save(Input input, String format, Content content) {
        return save(input.into(Pipeline.named("sweep")), format, content);
    }

    /** For Arrow, the plain loop reads the same values from an npy file. */
    private Path forLoop(Path saved, Input input, Content content) {
        return saved.toString().endsWith(".arrow") ? save(input, "npy", content) : saved;
    }

    private Trial.Times write(String format, Content content) throws Exception {
        Input input = input(values(format, content), content);
        return write(() -> save(input, format, content), input.ticks(), format, content);
    }

    /** The plain loop writes from its arrays. */
    private Trial.Times writeRecords(String format) throws Exception {
        Ticks ticks = input(values(format, NUMBERS), NUMBERS).ticks();
        Flux<Step.Value> records = Flux.range(0, ticks.count).map(row -> new Step.Value(ticks.values[row]));
        return write(
                () -> save(
                        Pipeline.named("sweep")
                                .read(Sources.from(records, Step.Value.class).finite()),
                        format,
                        NUMBERS),
                ticks,
                format,
                NUMBERS);
    }

    private Trial.Times write(Stopwatch.Work millrace, Ticks ticks, String format, Content content) throws Exception {
        Path plain = folder.resolve("plain." + format);
        DType element = content.type().element();
        Trial.Times times = new Trial.Times(
                Stopwatch.seconds(millrace),
                Stopwatch.seconds(() -> FormatLoops.write(plain, ticks, element, content.isTable())));
        checkWritten(ticks, format, element);
        return times;
    }

    private Trial.Times write(Launcher launcher, String format, Content content, int values) throws Exception {
        DType element = content.type().element();
        Input input = input(values, new Content(content.type().with(DType.F64), false));
        Flow source = input.into(Pipeline.named("input")).select("value");
        engine.run(source.write(Sinks.file(folder.resolve("value.npy"))).pipeline())
                .await();
        Trial.Times times = launcher.time(
                folder,
                List.of("read: value.npy", "map: {x: " + element + "(x) / 7}", "write: millrace." + format),
                "write",
                "plain." + format,
                "" + content.type().size(),
                element.name());
        checkWritten(input.ticks(), format, element);
        return times;
    }

    private void checkWritten(Ticks ticks, String format, DType element) {
        double found = Sums.ofBatches(engine, sums(folder.resolve("millrace." + format)));
        Trial.check(found, Sums.of(ticks.values) / (element.isFloat() ? 7 : 1), 1e-5);
    }

    private Trial.Times read(String format, Content content) throws Exception {
        return read(format, content, flow -> Sums.ofBatches(engine, flow));
    }

    /** The plain loop makes no records. */
    private Trial.Times readRecords(String format) throws Exception {
        return read(format, NUMBERS, flow -> Sums.ofRecords(engine, flow));
    }

    private Trial.Times read(String format, Content content, ToDoubleFunction<Flow> sum) throws Exception {
        Input input = input(values(format, content), content);
        Path file = save(input, format, content);
        Path plain = forLoop(file, input, content);
        return Stopwatch.compare(
                () -> sum.applyAsDouble(sums(file)),
                () -> FormatLoops.read(plain, content.isTable(), content.type().element()));
    }

    private Trial.Times read(Launcher launcher, String format, Content content, int values) throws Exception {
        Input input = input(values, content);
        Path file = save(input, format, content);
        String sum = rowSum(Pipeline.named("sweep").read(Sources.file(file)).schema());
        Trial.Times times = launcher.time(
                folder,
                List.of("read: millrace." + format, "map: {y: '" + sum + "'}", "select: y", "write: out.npy"),
                "read",
                forLoop(file, input, content).toString(),
                content.type().element().name());
        new PlainFiles(folder).checkSum();
        return times;
    }

    private static Flow sums(Path file) {
        Flow rows = Pipeline.named("sweep").read(Sources.file(file));
        return rows.map("y", rowSum(rows.schema())).select("y");
    }

    private static String rowSum(Schema schema) {
        return schema.names().stream()
                .filter(name -> schema.type(name).element().isNumeric())
                .collect(Collectors.joining(", ", "sum(f64(stack([", "])))"));
    }
}
