package dev.millrace;

import static dev.millrace.Engines.count;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.RunException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

class BackpressureTest {

    @Test
    void aStalledSinkStopsTheSource() {
        AtomicLong produced = new AtomicLong();
        CountDownLatch cancelled = new CountDownLatch(1);
        Flux<Long> endless = Flux.<Long>generate(sink -> sink.next(produced.getAndIncrement()))
                .doOnCancel(cancelled::countDown);
        try (Millrace engine = Engines.with(2, 10)) {
            StepVerifier.create(
                            engine.flux(
                                    Pipeline.named("stall")
                                            .read(Sources.from(endless, Long.class))
                                            .map("x", "x + 1"),
                                    Long.class),
                            2)
                    .expectNext(1L, 2L)
                    .then(() -> assertThat(Engines.settled(produced::get)).isLessThan(500))
                    .thenRequest(5000)
                    .expectNextCount(5000)
                    .then(() -> assertThat(Engines.settled(produced::get)).isLessThan(5500))
                    .thenCancel()
                    .verify(Engines.PATIENCE);
            assertThat(Mono.fromCallable(() -> cancelled.await(30, TimeUnit.SECONDS))
                            .block())
                    .isTrue();
        }
    }

    @Test
    void zipHoldsBackTheFasterOfTwoSources() {
        Flow fast = Pipeline.named("zip").read(Sources.generate());
        fast.zip(fast.pipeline().read(Sources.from(Flux.<Double>never(), Double.class)))
                .write(Sinks.discard());
        try (Millrace engine = Engines.with(2, 10)) {
            Run run = engine.run(fast.pipeline());
            assertThat(Engines.settled(() -> run.progress().rowsRead())).isLessThan(200);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 8})
    void memoryStaysWithinThePlannedBoundOnTwentyTimesTheBudget(int lanes) {
        Flow wide = count(80_000)
                .map("x", "hann(1024) * f32(i)")
                .map("name", "where(i % 2 == 0, 'even', 'odd')")
                .throttle(1e9);
        wide.filter("i % 3 > 0")
                .frame(Frames.of("x", 4).by("name"))
                .map("x", "max(x, axis=0)")
                .write(Sinks.discard());
        wide.explode("x").limit(100_000).write(Sinks.discard());
        try (Millrace engine = Millrace.builder().lanes(lanes).memory("16MiB").start()) {
            long bound = engine.explain(wide.pipeline()).memoryBound();
            assertThat(engine.run(wide.pipeline()).await().peakMemoryBytes()).isLessThanOrEqualTo(bound);
            assertThat(bound).isLessThanOrEqualTo(16 << 20);
        }
    }

    @Test
    void stateOverTheBudgetNamesItsStep() {
        Flow flow = count(10_000_000)
                .map("k", "i")
                .frame(Frames.of("i", 64).by("k"))
                .as("hoard")
                .write(Sinks.discard());
        try (Millrace engine = Millrace.builder().memory("8MiB").start()) {
            assertThatThrownBy(() -> engine.run(flow.pipeline()).await())
                    .isInstanceOf(RunException.class)
                    .hasMessageContainingAll("'hoard'", "--memory");
        }
    }

    @Test
    void aThousandRandomEndingsLeaveThePoolWhole() {
        Random random = new Random(5);
        try (Millrace engine = Engines.with(3, 13)) {
            for (int trial = 0; trial < 1000; trial++) {
                int ending = trial % 5;
                long at = random.nextInt(400);
                Run run = engine.run(diamond(ending == 1 ? at : -1, ending == 2 ? at : -1));
                LockSupport.parkNanos(ending >= 3 ? random.nextInt(1_500_000) : 0);
                if (ending == 3) {
                    run.cancel();
                } else if (ending == 4) {
                    run.stop();
                }
                String result = run.end()
                        .map(summary -> "left out " + summary.memoryBytes())
                        .onErrorResume(failure -> Mono.just(failure.getMessage()))
                        .block(Engines.PATIENCE);
                assertThat(result)
                        .containsPattern(List.of(
                                        "^left out 0$",
                                        "division by zero",
                                        "on purpose",
                                        "cancelled|^left out 0$",
                                        "^left out 0$")
                                .get(ending));
                assertThat(run.job.execution().pool().heldBytes()).isZero();
            }
            assertThat(engine.memoryInUse()).isZero();
        }
    }

    @Test
    void stepsThatALimitOutrunsReleaseTheirMemoryBeforeTheEnd() {
        try (Millrace engine = Engines.with(3, 2)) {
            for (int rows = 1; rows <= 30; rows++) {
                Flow slow = count(1000)
                        .rolling(Rolling.all().by("i").compute("n", "count()"))
                        .select("n")
                        .mapBatches(Schema.of("n", "i64"), batch -> {
                            LockSupport.parkNanos(2_000_000);
                            return batch;
                        });
                Run run = engine.run(slow.limit(rows).write(Sinks.discard()).pipeline());
                assertThat(run.await().memoryBytes()).isZero();
            }
        }
    }

    private static Pipeline diamond(long badRow, long throwingRow) {
        Flow source = count(400).map("offset", "i - " + badRow).map("x", "hann(40) * f32(1 // offset)");
        Flow left = source.frame(Frames.of("x", 4)).explode("x").select("x");
        Flow right = source.select("i").mapBatches(Schema.of("i", "i64"), rows -> {
            if (LongStream.of(rows.longs("i")).anyMatch(i -> i == throwingRow)) {
                throw new IllegalStateException("on purpose");
            }
            return rows;
        });
        return left.zip(right).filter("i % 2 == 0").write(Sinks.discard()).pipeline();
    }
}
