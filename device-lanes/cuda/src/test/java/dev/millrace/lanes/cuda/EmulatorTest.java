package dev.millrace.lanes.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Rows;
import dev.millrace.Sinks;
import dev.millrace.Sources;
import dev.millrace.engine.data.Tensor;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

/** What only an emulated driver can show: its counters, and a fault on demand. */
@SuppressWarnings("restricted")
final class EmulatorTest {
    private final SymbolLookup driver;

    EmulatorTest() {
        Rigs.need("cuda");
        driver = SymbolLookup.libraryLookup("libcuda.so.1", Arena.global());
        assumeTrue(driver.find("cuEmuCounter").isPresent(), "the driver is a real one");
    }

    private Object call(String name, FunctionDescriptor signature, Object argument) {
        try {
            return Linker.nativeLinker()
                    .downcallHandle(driver.findOrThrow(name), signature)
                    .invokeWithArguments(argument);
        } catch (Throwable problem) {
            throw new AssertionError(problem);
        }
    }

    private long counter(String name) {
        return (long) call(
                "cuEmuCounter",
                FunctionDescriptor.of(JAVA_LONG, ADDRESS),
                Arena.ofAuto().allocateFrom(name));
    }

    private Map<String, Long> countedDuring(Runnable work) {
        Map<String, Long> counts = Stream.of(
                        "copies_h2d",
                        "copies_d2h",
                        "graph_launches",
                        "library_calls",
                        "synchronizations",
                        "pageable_async_copies",
                        "leaked_allocations",
                        "leaked_host_allocations")
                .collect(Collectors.toMap(name -> name, this::counter));
        work.run();
        counts.replaceAll((name, before) -> counter(name) - before);
        assertThat(counts).containsEntry("leaked_allocations", 0L).containsEntry("leaked_host_allocations", 0L);
        return counts;
    }

    /** A generator sizes its batches by how fast they are taken, so these come ready made. */
    private static Flow batches(Pipeline pipeline, int count) {
        Rows rows = Rows.of("i", LongStream.range(0, 50).toArray()).offHeap();
        return pipeline.read(
                Sources.from(Flux.just(rows).repeat(count - 1), Rows.class).schema(rows.schema()));
    }

    @Test
    void aFusedChainCopiesEachColumnOnceAndNeverWaits() {
        try (Millrace engine = Rigs.engine("cuda:0", 50)) {
            Flow flow = batches(Pipeline.named("fused"), 40)
                    .map("a", "i * 3")
                    .filter("a % 2 == 0")
                    .map("b", "f32(a)");
            Map<String, Long> counts = countedDuring(() -> Rigs.finish(engine, flow));
            assertThat(counts)
                    .containsEntry("copies_h2d", 40L)
                    .containsEntry("copies_d2h", 40L * 3)
                    .containsEntry("synchronizations", 0L)
                    .containsEntry("pageable_async_copies", 0L);
            assertThat(counts.get("graph_launches")).isBetween(37L, 39L);
        }
    }

    @Test
    void constantsAreUploadedOnceAndProductsGoToCublas() {
        try (Millrace engine = Rigs.engine("cuda:0", 50)) {
            Flow flow = batches(Pipeline.named("dense").constant("w", Tensor.of(new float[32], 8, 4)), 20)
                    .map("y", "(f32(i) * hann(8)) @ w");
            assertThat(countedDuring(() -> Rigs.finish(engine, flow)))
                    .containsEntry("copies_h2d", 20L + 1)
                    .containsEntry("library_calls", 20L);
        }
    }

    @Test
    void aLostDeviceFailsItsPipelineAndARestartGoesWithoutIt() {
        try (Millrace engine = Rigs.engine("cuda:0", 50)) {
            Pipeline pipeline = Rigs.count(2000)
                    .map("j", "i + 1")
                    .as("add")
                    .write(Sinks.discard())
                    .pipeline();
            countedDuring(() -> {
                call("cuEmuFailLaunch", FunctionDescriptor.ofVoid(JAVA_LONG), 20L);
                assertThatThrownBy(() -> engine.run(pipeline).await())
                        .hasMessageContainingAll("'add'", "cuda:0 was lost", "LAUNCH_FAILED");
            });
            assertThat(engine.explain(pipeline).toString()).contains("runs on   cpu:0, cpu:1", "cuda:0 was lost");
            assertThat(engine.run(pipeline).await().rowsWritten()).isEqualTo(2000);
            assertThat(Rigs.longs(
                            engine, Rigs.count(2).map("j", "i + 1").on("cuda").select("j")))
                    .containsExactly(1L, 2L);
        }
    }
}
