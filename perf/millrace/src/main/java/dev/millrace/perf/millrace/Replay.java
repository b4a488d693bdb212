package dev.millrace.perf.millrace;

import dev.millrace.Rows;
import dev.millrace.Source;
import dev.millrace.Sources;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.perf.StreamCase;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/** Every so-manyth row of a case, off the heap. The passes share their keys and values, and differ in their times. */
final class Replay {
    private final StreamCase data;
    private final int[] rows;
    private final Rows keysAndValues;
    private final List<Rows> passes = new ArrayList<>();

    Replay(StreamCase data, int first, int step) {
        this.data = data;
        rows = IntStream.range(0, StreamCase.ROWS / step)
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
        keysAndValues = keys.and(Rows.of(
                        "value",
                        IntStream.of(rows).mapToDouble(row -> data.values[row]).toArray()))
                .offHeap();
    }

    Source source(int count) {
        while (passes.size() < count) {
            long shiftMs = passes.size() * StreamCase.PASS_MS;
            long[] times = IntStream.of(rows)
                    .mapToLong(row -> (shiftMs + data.timesMs[row]) * 1_000_000)
                    .toArray();
            passes.add(keysAndValues.and(Rows.of("at", Type.of(DType.TIMESTAMP), MemorySegment.ofArray(times))
                    .offHeap()));
        }
        return Sources.from(Flux.fromIterable(List.copyOf(passes.subList(0, count))), Rows.class)
                .schema(passes.getFirst().schema())
                .time("at", Duration.ofMillis(data.disorderMs));
    }
}
