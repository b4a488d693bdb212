package dev.millrace.lanes.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.Flow;
import dev.millrace.Millrace;
import dev.millrace.Sinks;
import dev.millrace.lanes.tracing.TracingProvider;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What crosses to and from a device, as a plug-in device records it. Each pipeline here is one batch of 100 rows. */
final class CopiesTest {
    private final Millrace engine = Rigs.engine("trace:0", 100);

    @AfterEach
    void reset() {
        engine.close();
        TracingProvider.EVENTS.clear();
        TracingProvider.LARGEST_ALLOCATION.set(Long.MAX_VALUE);
    }

    @Test
    void onlyTheColumnsThatAreReadOrComputedCross() {
        Rigs.finish(
                engine,
                Rigs.count(100)
                        .map("unread", "f64(i)")
                        .on("cpu")
                        .map("x", "f32(i) * hann(8)")
                        .map("y", "sum(x)")
                        .select("unread", "y"));
        assertThat(TracingProvider.EVENTS).containsExactly("upload 800", "launch 100", "download 400");
    }

    @Test
    void aTensorStaysOnTheDeviceAndOnlyKeptRowsComeBack() {
        Flow flow = Rigs.count(100)
                .map("x", "f32(i) * hann(64)")
                .filter("i < 10")
                .map("y", "max(tanh(exp(sin(x))))")
                .select("y");
        assertThat(engine.explain(flow.write(Sinks.discard()).pipeline()).toString())
                .contains("runs on   trace:0", "up i (8 bytes a row)", "left on the device: x", "down y");
        // Explaining may have measured the device.
        TracingProvider.EVENTS.clear();
        engine.run(flow.pipeline()).await();
        assertThat(TracingProvider.EVENTS)
                .containsExactly("upload 800", "launch 100", "download 100", "compact 1", "launch 10", "download 40");
    }

    @Test
    void aBatchThatTwoChainsNeedIsUploadedOnce() {
        Flow source = Rigs.count(100);
        source.map("a", "f32(i)").write(Sinks.discard());
        Rigs.finish(engine, source.map("b", "f64(i)"));
        assertThat(TracingProvider.EVENTS)
                .containsExactlyInAnyOrder("upload 800", "launch 100", "launch 100", "download 400", "download 800");
    }

    @Test
    void batchesShrinkWhenTheDeviceIsFull() {
        TracingProvider.LARGEST_ALLOCATION.set(200);
        assertThat(Rigs.longs(engine, Rigs.count(100).map("j", "i * 3").select("j")))
                .isEqualTo(LongStream.range(0, 100).map(i -> i * 3).boxed().toList());
        assertThat(TracingProvider.EVENTS)
                .filteredOn(event -> event.startsWith("launch"))
                .hasSize(4)
                .containsOnly("launch 25");
    }

    @Test
    void aPipelineWhoseRowCannotFitFailsAlone() {
        TracingProvider.LARGEST_ALLOCATION.set(1000);
        assertThatThrownBy(() -> Rigs.finish(
                        engine, Rigs.count(100).map("x", "f32(i) * hann(999)").as("wide")))
                .hasMessageContainingAll("'wide'", "even one row", "out of memory");
        assertThat(Rigs.finish(engine, Rigs.count(100).map("j", "i + 1")).rowsWritten())
                .isEqualTo(100);
    }
}
