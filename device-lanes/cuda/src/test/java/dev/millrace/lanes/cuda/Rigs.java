package dev.millrace.lanes.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Sinks;
import dev.millrace.Sources;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.DeviceProvider;
import dev.millrace.engine.runtime.Summary;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;

/** Devices and engines for the lane tests, which are skipped where no driver loads. */
final class Rigs {
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final List<String> PROBLEMS = problems();

    private Rigs() {}

    private static List<String> problems() {
        try (Device device = new CudaProvider().open(1)) {
            List<String> problems = device.units().isEmpty() ? device.problems() : List.of();
            problems.forEach(problem -> System.err.println("The CUDA lane tests are skipped: " + problem));
            return problems;
        }
    }

    /** With {@code -Dlanes.required=true}, a missing device fails the test instead. */
    static void need(String device) {
        if (Boolean.getBoolean("lanes.required")) {
            assertThat(PROBLEMS).isEmpty();
        }
        assumeTrue(device.startsWith("cpu") || PROBLEMS.isEmpty(), PROBLEMS::toString);
    }

    static Device open(String type) {
        need(type);
        return ServiceLoader.load(DeviceProvider.class).stream()
                .map(provider -> provider.get().open(1))
                .filter(device -> device.type().equals(type))
                .findFirst()
                .orElseThrow();
    }

    static Millrace engine(String wish, int batchRows) {
        need(wish);
        return Millrace.builder().lanes(2).device(wish).batchRows(batchRows).start();
    }

    static Flow count(long rows) {
        return Pipeline.named("test").read(Sources.generate(rows));
    }

    static List<Long> longs(Millrace engine, Flow flow) {
        return engine.flux(flow, Long.class).collectList().block(PATIENCE);
    }

    static Summary finish(Millrace engine, Flow flow) {
        return engine.run(flow.write(Sinks.discard()).pipeline()).end().block(PATIENCE);
    }
}
