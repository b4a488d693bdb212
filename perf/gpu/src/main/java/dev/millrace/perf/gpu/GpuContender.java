package dev.millrace.perf.gpu;

import static java.util.Objects.requireNonNull;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Rows;
import dev.millrace.Sources;
import dev.millrace.perf.Contender;
import dev.millrace.perf.TensorCase;
import dev.millrace.perf.Workload;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/** Every system of the GPU cases. */
public final class GpuContender implements Contender {
    static final String DEVICE = requireNonNull(System.getProperty("perf.device", "cuda:0"));

    @Override
    public Map<String, Callable<Workload>> configurations(String system, String benchmark) {
        return switch (system) {
            case "millrace" ->
                Map.of(
                        "defaults, on " + DEVICE,
                        benchmark.equals("cuda-stream") ? GpuContender::stream : GpuContender::spectrum);
            case "memcpy" -> Map.of("pinned, host to device", () -> new PinnedCopy(new TensorCase("chain-tanh").input));
            default ->
                Stream.of(1024, 4096)
                        .collect(Collectors.toMap(
                                batch -> "pinned, 3 streams, batches of " + batch,
                                batch -> () -> new Torch(system, batch)));
        };
    }

    private static Workload stream() {
        TensorCase data = new TensorCase("chain-tanh");
        Rows input = Rows.of("x", data.input, data.width).offHeap();
        Millrace engine = Millrace.start();
        return data.workload(
                passes -> results(
                                engine,
                                repeated(Pipeline.named(data.name), input, passes)
                                        .map("y", "clip((x - 0.1) * 1.7, -3, 3)")
                                        .on(DEVICE)
                                        .map("result", "sqrt(mean(tanh(y * y * 0.5 + y) ** 2))")
                                        .on(DEVICE),
                                DEVICE)
                        .doOnNext(data.collector())
                        .blockLast(),
                engine);
    }

    private static Workload spectrum() {
        Classifier classifier = new Classifier();
        Millrace engine = Millrace.start();
        return new Workload() {
            private float[] last = {};

            @Override
            public long run(int passes) {
                last = classifier.classify(engine, DEVICE, passes);
                return (long) passes * classifier.data.rows;
            }

            @Override
            public void verify() {
                classifier.verify(last);
            }

            @Override
            public void close() {
                engine.close();
            }
        };
    }

    static Flow repeated(Pipeline pipeline, Rows input, int passes) {
        return pipeline.read(
                Sources.from(Flux.just(input).repeat(passes - 1), Rows.class).schema(input.schema()));
    }

    static Flux<float[]> results(Millrace engine, Flow flow, String device) {
        return engine.flux(flow.select("result").on(device)).map(batch -> batch.floats("result"));
    }
}
