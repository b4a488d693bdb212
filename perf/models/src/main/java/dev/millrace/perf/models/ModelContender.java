package dev.millrace.perf.models;

import static java.util.Objects.requireNonNull;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Rows;
import dev.millrace.Sources;
import dev.millrace.operators.onnx.Onnx;
import dev.millrace.perf.Contender;
import dev.millrace.perf.Workload;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/** Millrace on the model cases, from a Publisher of batches to a Flux of results. */
public final class ModelContender implements Contender {
    @Override
    public Map<String, Callable<Workload>> configurations(String system, String benchmark) {
        return system.equals("millrace") && ModelCase.NAMES.contains(benchmark)
                ? Map.of("defaults, input off-heap", () -> workload(new ModelCase(benchmark)))
                : Map.of();
    }

    private static Workload workload(ModelCase data) {
        Rows input = Rows.of("x", data.input, data.rowShape)
                .and(Rows.of(
                        "key",
                        IntStream.range(0, data.rows)
                                .map(row -> row % ModelCase.KEYS)
                                .toArray()))
                .offHeap();
        Onnx model = Onnx.load(data.model).input(data.inputName, "x").output("result", data.outputName);
        AtomicInteger passes = new AtomicInteger();
        Flow results = Pipeline.named("models")
                .read(Sources.from(Flux.defer(() -> Flux.just(input).repeat(passes.get() - 1L)), Rows.class)
                        .schema(input.schema()))
                .model(
                        data.isStateful()
                                ? model.state(ModelCase.STATE_INPUT, ModelCase.STATE_OUTPUT)
                                        .by("key")
                                : model)
                .select("result");
        Millrace engine = Millrace.start();
        return data.workload(
                count -> {
                    passes.set(count);
                    long received = requireNonNull(engine.flux(results)
                            .reduce(0L, (at, batch) -> keep(data, at, batch.floats("result")))
                            .block());
                    if (received != (long) count * data.results.length) {
                        throw new IllegalStateException(received + " results came of " + count + " passes");
                    }
                },
                engine);
    }

    /** Lays the results from a position in the stream on into the case's, and gives the position after them. */
    private static long keep(ModelCase data, long position, float[] part) {
        for (int i = 0; i < part.length && (!data.isStateful() || position + i < data.results.length); ) {
            int at = (int) ((position + i) % data.results.length);
            int count = Math.min(part.length - i, data.results.length - at);
            System.arraycopy(part, i, data.results, at, count);
            i += count;
        }
        return position + part.length;
    }
}
