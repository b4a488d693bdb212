package dev.millrace.perf.sweep;

import static java.util.Objects.requireNonNull;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Rows;
import dev.millrace.Sinks;
import dev.millrace.Sources;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Elements;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.perf.sweep.LoopCompiler.Size;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/** Each function: over batches replayed from memory, at its steady rate; over records; and between npy files. */
record FunctionTrials(Millrace engine, Path folder, List<Launcher> launchers) {
    private static final int ELEMENTS = 1 << 18;
    private static final int BLOCK_ELEMENTS = 1 << 14;
    private static final int MOST_BLOCKS = 256;
    private static final int RECORD_PASSES = 4;
    private static final List<DType> TYPES =
            List.of(DType.F32, DType.F64, DType.F16, DType.I64, DType.I32, DType.I16, DType.U8, DType.I8);
    private static final Map<String, Integer> TYPE_COUNTS = Map.of("float", 3, "real", 5, "all", TYPES.size());
    private static final List<Size> SIZES = List.of(new Size(1, 1), new Size(2, 2), new Size(3, 11), new Size(32, 32));

    /** A function at one type and shape. */
    private record Work(String expression, Type in, int rows, Callable<PlainLoop> loop) {
        @Override
        public String toString() {
            return expression + " of " + in;
        }
    }

    /**
     * Over batches a function meets each type, at each shape if it is {@code full}. All else takes turns, so that it
     * meets each other interface once.
     */
    List<Trial> list(boolean full) throws IOException {
        LoopCompiler loops = new LoopCompiler(folder);
        List<Trial> trials = new ArrayList<>();
        int turn = 0;
        for (List<String> row : Tables.rows("functions.txt")) {
            List<Size> sizes = row.get(2).contains(";") ? SIZES.subList(1, SIZES.size()) : SIZES;
            List<DType> types = TYPES.subList(0, requireNonNull(TYPE_COUNTS.get(row.get(0))));
            turn++;
            for (DType type : types) {
                for (Size size : Trial.inTurn(sizes, turn + types.indexOf(type), full)) {
                    Work work = work(loops, row.get(1), row.get(2), type, size, ELEMENTS);
                    trials.add(new Trial("function", work.toString(), () -> batches(work)));
                }
            }
            // Java has no f16 or u8 for a record, so the types are floats and the result is widened.
            Size size = sizes.get(turn % sizes.size());
            Work ofRecords =
                    work(loops, "f64(" + row.get(1) + ")", row.get(2), TYPES.get(turn / 4 % 2), size, ELEMENTS);
            trials.add(new Trial("records", ofRecords.toString(), () -> records(ofRecords)));
            Work ofFiles =
                    work(loops, row.get(1), row.get(2), types.get(turn / 4 % types.size()), size, BLOCK_ELEMENTS);
            for (Launcher launcher : launchers) {
                boolean isLarge = (turn / 2 + launchers.indexOf(launcher)) % 2 == 0;
                trials.add(new Trial(
                        launcher.name(),
                        ofFiles + Trial.size(isLarge),
                        () -> files(launcher, ofFiles, isLarge ? MOST_BLOCKS : 1)));
            }
        }
        return trials;
    }

    private static Work work(LoopCompiler loops, String pattern, String java, DType type, Size size, int elements)
            throws IOException {
        Type in = size.of(type);
        String expression = size.fill(pattern);
        Type out = results(Flux.empty(), Schema.of("x", in).with("y", in), expression)
                .schema()
                .type("result");
        int rows = elements / in.size();
        return new Work(expression, in, rows, loops.add(java, type, size, out, rows));
    }

    /** Gives the loop its inputs too. */
    private static Rows input(Work work, PlainLoop loop) {
        SplittableRandom random = new SplittableRandom(1);
        DType element = work.in().element();
        Type whole = Type.of(element, work.rows() * work.in().size());
        Tensor x = element.isFloat()
                ? Tensor.ofDoubles(whole, _ -> random.nextDouble(-4, 4))
                : Tensor.ofLongs(whole, _ -> random.nextLong(element == DType.U8 ? 0 : -50, 50));
        Tensor y = element.isFloat()
                ? Tensor.ofDoubles(whole, _ -> random.nextDouble(0.5, 4))
                : Tensor.ofLongs(whole, _ -> random.nextLong(1, 6));
        loop.x().copyFrom(x.data());
        loop.y().copyFrom(y.data());
        return Rows.of("x", work.in(), x.data())
                .and(Rows.of("y", work.in(), y.data()))
                .offHeap();
    }

    private Trial.Times batches(Work work) throws Exception {
        PlainLoop loop = work.loop().call();
        Rows input = input(work, loop);
        double plain = Stopwatch.seconds(loop::run);
        verify(results(Flux.just(input), input.schema(), work.expression()), loop.results());
        Flow endless = results(Flux.just(input).repeat(), input.schema(), work.expression())
                .write(Sinks.discard());
        return new Trial.Times(work.rows() * Stopwatch.secondsPerRow(engine.run(endless.pipeline())), plain);
    }

    /** The plain loop is a map on the same Flux. */
    private Trial.Times records(Work work) throws Exception {
        PlainLoop loop = work.loop().call();
        Schema schema = input(work, loop).schema();
        List<Record> inputs =
                IntStream.range(0, work.rows()).mapToObj(loop::input).toList();
        Flux<Record> records = Flux.fromIterable(inputs).repeat(RECORD_PASSES - 1);
        loop.run();
        verify(
                results(Flux.fromIterable(inputs), inputs.getFirst().getClass(), schema, work.expression()),
                loop.results());
        Class<? extends Record> result = loop.apply(inputs.getFirst()).getClass();
        return new Trial.Times(
                Stopwatch.seconds(() -> engine.flux(
                                results(records, inputs.getFirst().getClass(), schema, work.expression()), result)
                        .blockLast()),
                Stopwatch.seconds(() -> records.map(loop::apply).blockLast()));
    }

    private Trial.Times files(Launcher launcher, Work work, int blocks) throws Exception {
        PlainLoop loop = work.loop().call();
        Rows input = input(work, loop);
        for (String column : input.schema().names()) {
            Flow values = results(Flux.just(input).repeat(blocks - 1), input.schema(), column);
            engine.run(values.write(Sinks.file(folder.resolve(column + ".npy"))).pipeline())
                    .await();
        }
        Trial.Times times = launcher.time(
                folder,
                List.of(
                        "{id: xs, read: x.npy}",
                        "{id: ys, read: {path: y.npy, column: y}}",
                        "{from: [xs, ys], zip: {}}",
                        "map: {result: '" + work.expression() + "'}",
                        "select: result",
                        "write: out.npy"),
                "function",
                loop.getClass().getName());
        verify(
                Pipeline.named("output")
                        .read(Sources.file(folder.resolve("out.npy")).option("column", "result")),
                MemorySegment.ofArray(Files.readAllBytes(folder.resolve("plain.bin"))));
        return times;
    }

    private static Flow results(Flux<Rows> batches, Schema schema, String expression) {
        return results(batches, Rows.class, schema, expression);
    }

    private static <T> Flow results(Flux<?> items, Class<T> type, Schema schema, String expression) {
        return Pipeline.named("sweep")
                .read(Sources.from(items.cast(type), type).schema(schema).finite())
                .map("result", expression)
                .select("result");
    }

    private void verify(Flow flow, MemorySegment expected) {
        Type type = flow.schema().type("result");
        long index = 0;
        for (Rows batch : engine.flux(flow.map("result", "f64(result)")).toIterable()) {
            for (double found : batch.doubles("result")) {
                Trial.check(found, Elements.getDouble(expected, type.element(), index++), 0.011);
            }
        }
        Trial.check((double) (index * type.element().bytes()), (double) expected.byteSize(), 0);
    }
}
