package dev.millrace.perf.millrace;

import static java.time.Duration.ofMillis;

import dev.millrace.Flow;
import dev.millrace.Join;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Rows;
import dev.millrace.Sinks;
import dev.millrace.Sources;
import dev.millrace.Windows;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.perf.CsvCase;
import dev.millrace.perf.StreamCase;
import dev.millrace.perf.Workload;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/** The event-time cases. Each pass is a run of its own, whose planning and start are counted. */
final class StreamPipelines {
    private StreamPipelines() {}

    static Workload workload(StreamCase data) {
        Pipeline pipeline = Pipeline.named(data.name);
        Flow scores = scores(data, pipeline).select("score");
        StreamCase.Tally tally = new StreamCase.Tally();
        Millrace engine = Millrace.start();
        return data.workload(
                tally,
                passes -> {
                    long startNs = System.nanoTime();
                    engine.flux(scores)
                            .repeat(passes - 1)
                            .doOnNext(batch -> tally.add(batch.size(), sum(batch.doubles("score"))))
                            .blockLast();
                    return startNs;
                },
                engine);
    }

    private static double sum(double[] scores) {
        double sum = 0;
        for (double score : scores) {
            sum += score;
        }
        return sum;
    }

    private static Flow scores(StreamCase data, Pipeline pipeline) {
        if (data.name.equals("join")) {
            Duration reach = ofMillis(StreamCase.JOIN_REACH_MS);
            return read(data, pipeline, 0, 2)
                    .join(
                            read(data, pipeline, 1, 2),
                            Join.between(reach.negated(), reach).by("key"))
                    .map("score", "value * value_right");
        }
        Flow rows = read(data, pipeline, 0, 1);
        if (data.name.startsWith("windows")) {
            return rows.window(statistics(StreamCase.TUMBLE_MS)).map("score", "n * high + mean - low");
        }
        Windows windows = data.name.equals("sessions")
                ? Windows.session(ofMillis(StreamCase.SESSION_GAP_MS))
                : Windows.hop(ofMillis(StreamCase.HOP_SIZE_MS), ofMillis(StreamCase.HOP_EVERY_MS));
        return rows.window(windows.by("key").compute("n", "count()"))
                .map("score", "n * n + (window_end - window_start) * 1000");
    }

    private static Windows statistics(long sizeMs) {
        return Windows.tumble(ofMillis(sizeMs))
                .by("key")
                .compute("n", "count()")
                .compute("mean", "mean(value)")
                .compute("low", "min(value)")
                .compute("high", "max(value)");
    }

    /** Reads every so-manyth row. */
    private static Flow read(StreamCase data, Pipeline pipeline, int first, int step) {
        int[] rows = IntStream.range(0, StreamCase.ROWS / step)
                .map(i -> first + i * step)
                .toArray();
        Rows keys = data.names.length == 0
                ? Rows.of(
                        "key",
                        IntStream.of(rows).mapToLong(row -> data.keys[row]).toArray())
                : Rows.of(
                        "key",
                        IntStream.of(rows)
                                .mapToObj(row -> data.names[data.keys[row]])
                                .toList());
        Rows all = Rows.of(
                        "at",
                        Type.of(DType.TIMESTAMP),
                        MemorySegment.ofArray(IntStream.of(rows)
                                .mapToLong(row -> data.timesMs[row] * 1_000_000)
                                .toArray()))
                .and(keys)
                .and(Rows.of(
                        "value",
                        IntStream.of(rows).mapToDouble(row -> data.values[row]).toArray()))
                .offHeap();
        return pipeline.read(
                Sources.from(Flux.just(all), Rows.class).schema(all.schema()).time("at", ofMillis(data.disorderMs)));
    }

    static Workload csv(CsvCase data) {
        Millrace engine = Millrace.start();
        return data.workload(
                () -> {
                    long startNs = System.nanoTime();
                    Pipeline pipeline = Pipeline.named("csv");
                    pipeline.read(Sources.file(data.input)
                                    .column("time", "timestamp")
                                    .column("key", "string")
                                    .column("value", "f64")
                                    .time("time", Duration.ZERO))
                            .window(statistics(CsvCase.WINDOW_MS))
                            .write(Sinks.file(data.output.resolve("all.csv")));
                    engine.run(pipeline).await();
                    return startNs;
                },
                engine);
    }
}
