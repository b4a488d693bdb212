package dev.millrace.service.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class LatenciesTest {
    /** A writer that spins for ever must not keep the JVM alive. */
    private static final Executor DAEMONS = task -> Thread.ofPlatform().daemon().start(task);

    @Test
    void weighsBatchesByTheirRowsAndForgetsWhatWasTaken() {
        Latencies latencies = new Latencies();
        latencies.add(1_000_000, 98);
        latencies.add(3_000_000_000L, 2);
        Latencies.Seconds seconds = latencies.take().orElseThrow();
        assertThat(seconds.median()).isCloseTo(0.001, withinPercentage(1));
        assertThat(seconds.p99()).isCloseTo(3, withinPercentage(1));
        assertThat(latencies.take()).isEmpty();
    }

    /** Writers meet worst while a histogram grows, so each round has a new one, and ever longer latencies. */
    @Test
    @Timeout(30)
    void twoSinksThatWriteAtOnceBothFinishAndLoseNothing() throws Exception {
        for (int round = 0; round < 200; round++) {
            Latencies latencies = new Latencies();
            AtomicInteger ready = new AtomicInteger();
            Runnable sink = () -> {
                ready.incrementAndGet();
                while (ready.get() < 2) {
                    Thread.onSpinWait();
                }
                for (int millis = 1; millis <= 1000; millis++) {
                    latencies.add(millis * 1_000_000L, 1000);
                }
            };
            CompletableFuture<Void> other = CompletableFuture.runAsync(sink, DAEMONS);
            CompletableFuture.runAsync(sink, DAEMONS).get();
            other.get();
            Latencies.Seconds seconds = latencies.take().orElseThrow();
            assertThat(seconds.median()).isCloseTo(0.5, withinPercentage(1));
            assertThat(seconds.p99()).isCloseTo(0.99, withinPercentage(1));
        }
    }
}
