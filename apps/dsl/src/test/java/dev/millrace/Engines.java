package dev.millrace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.runtime.Summary;
import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/** Engines and shorthands for the tests. */
public final class Engines {
    public static final Duration PATIENCE = Duration.ofSeconds(60);

    private Engines() {}

    public static Millrace with(int lanes, int batchRows) {
        return Millrace.builder().lanes(lanes).batchRows(batchRows).start();
    }

    public static Flow count(long rows) {
        return Pipeline.named("test").read(Sources.generate(rows));
    }

    /** Each row as its values, with spaces between them. It must not depend on the batch size, which this checks. */
    public static List<String> rows(Flow flow) {
        try (Millrace whole = with(1, 1 << 16);
                Millrace split = with(3, 2)) {
            List<String> rows = rows(whole, flow);
            assertThat(rows(split, flow)).isEqualTo(rows);
            return rows;
        }
    }

    public static List<String> rows(Millrace engine, Flow flow) {
        return engine.flux(flow)
                .concatMapIterable(batch -> IntStream.range(0, batch.size())
                        .mapToObj(row -> batch.schema().names().stream()
                                .map(name -> batch.get(name, row).toString())
                                .collect(Collectors.joining(" ")))
                        .toList())
                .collectList()
                .block(PATIENCE);
    }

    public static Summary run(Flow flow) {
        try (Millrace engine = with(2, 5)) {
            return engine.run(flow.pipeline()).end().block(PATIENCE);
        }
    }

    /** Waits until a figure is above zero and has stopped changing, and gives it. */
    public static long settled(LongSupplier figure) {
        return Flux.interval(Duration.ofMillis(100))
                .onBackpressureDrop()
                .map(_ -> figure.getAsLong())
                .buffer(4, 1)
                .filter(seen -> seen.getFirst() > 0 && seen.getFirst().equals(seen.getLast()))
                .blockFirst(PATIENCE)
                .getFirst();
    }
}
