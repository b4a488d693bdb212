package dev.millrace.perf.sweep;

import dev.millrace.Flow;
import dev.millrace.Pipeline;
import dev.millrace.Rows;
import dev.millrace.Sources;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/** The same seeded rows for a plain loop and for Millrace, in the columns {@code at}, {@code key} and {@code value}. */
record Input(Ticks ticks, Rows rows) {
    static Input seeded(int count, int keyCount, boolean textKeys, Type value) {
        Ticks ticks = Ticks.seeded(count, keyCount, textKeys, value.size());
        Type all = Type.of(value.element(), ticks.values.length);
        Tensor typed = value.element().isFloat()
                ? Tensor.ofDoubles(all, i -> ticks.values[i])
                : Tensor.ofLongs(all, i -> (long) ticks.values[i]);
        Rows keys = textKeys
                ? Rows.of("key", Stream.of(ticks.keys).map(String.class::cast).toList())
                : Rows.of(
                        "key", Stream.of(ticks.keys).mapToLong(Long.class::cast).toArray());
        return new Input(
                ticks,
                Rows.of("at", Type.of(DType.TIMESTAMP), MemorySegment.ofArray(ticks.times))
                        .and(keys)
                        .and(Rows.of("value", value, typed.data()))
                        .offHeap());
    }

    Flow into(Pipeline pipeline) {
        return pipeline.read(Sources.from(Flux.just(rows), Rows.class)
                .schema(rows.schema())
                .finite()
                .time("at", Ticks.DISORDER));
    }
}
