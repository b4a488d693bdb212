package dev.millrace;

import static dev.millrace.Engines.count;
import static dev.millrace.Engines.rows;
import static dev.millrace.Expressions.col;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.batch.BadRow;
import dev.millrace.engine.data.Schema;
import dev.millrace.operators.core.aggregate.Aggregator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

class EventTimeTest {
    record Tick(Instant at) {
        static Tick at(long second) {
            return new Tick(Instant.ofEpochSecond(second));
        }
    }

    record Nothing() {}

    record Second(long second) {}

    private static final Windows COUNTS = Windows.tumble(ofSeconds(10)).compute("n", "count()");

    /** A row each second. */
    private static Flow seconds(long rows) {
        return count(rows).map("t", "timestamp(i * 1000000000)").time("t", Duration.ZERO);
    }

    private static Source ticks(Flux<Tick> ticks) {
        return Sources.from(ticks, Tick.class).time("at", Duration.ZERO);
    }

    @Test
    void aLateRowIsJudgedByTheRowsBeforeIt() {
        Flow flow = Pipeline.named("late")
                .read(Sources.from(Flux.just(10, 8, 7, 20, 18, 17).map(Tick::at), Tick.class)
                        .time("at", ofSeconds(2)))
                .window(COUNTS)
                .select("n");
        assertThatThrownBy(() -> rows(flow)).hasMessageContainingAll("item 3", "late", "delay");
        CompletableFuture<List<BadRow>> rejects =
                flow.pipeline().rejects().collectList().toFuture();
        try (Millrace engine = Millrace.start()) {
            assertThat(rows(engine, flow)).containsExactly("1", "2", "1");
        }
        assertThat(rejects.join()).extracting(BadRow::position).containsExactly(3L, 6L);
    }

    @Test
    void timeSurvivesItsColumnAndPassesEveryStep() {
        Flow flow = seconds(40)
                .select("i")
                .frame(Frames.of("i", 2))
                .explode("i")
                .map("second", "i")
                .map(Second.class, Second.class, row -> row)
                .mapBatches(Schema.of("second", "i64"), batch -> batch);
        Flow both = flow.merge(flow).throttle(1e9);
        assertThat(both.schema()).hasToString("{second: i64}");
        assertThat(rows(both.window(COUNTS)
                        .window(Windows.tumble(ofSeconds(20)).compute("n", "sum(n)"))
                        .select("n")))
                .containsExactly("40", "40");
    }

    @Test
    void timeAdvancesThroughAFilterThatDropsEverything() {
        Flow endless = Pipeline.named("endless")
                .read(Sources.generate())
                .map("t", "timestamp(i * 1000000)")
                .time("t", Duration.ZERO);
        assertThat(rows(endless.filter("i < 3").window(COUNTS).limit(1).select("n")))
                .containsExactly("3");
    }

    @Test
    void aPaddedTailIsNotLate() {
        assertThat(rows(seconds(31)
                        .map("k", "i == 0")
                        .frame(Frames.of("i", 2).by("k").padTail())
                        .window(COUNTS)
                        .select("n")))
                .containsExactly("5", "5", "5", "1");
    }

    @Test
    void aSilentSourceStopsHoldingTimeBackAndIsLateWhenItReturns() {
        reactor.core.publisher.Sinks.Many<Tick> quiet =
                reactor.core.publisher.Sinks.many().unicast().onBackpressureBuffer();
        Flow busy = Pipeline.named("idle")
                .read(ticks(Flux.just(1, 2, 11).map(Tick::at).concatWith(Flux.never())));
        Flow counts = busy.merge(busy.pipeline().read(ticks(quiet.asFlux()).idle(ofMillis(100))))
                .window(COUNTS)
                .select("n");
        try (Millrace engine = Millrace.start()) {
            StepVerifier.create(engine.flux(counts, Long.class))
                    .expectNext(2L)
                    .then(() -> quiet.tryEmitNext(Tick.at(3)).orThrow())
                    .expectErrorSatisfies(failure -> assertThat(failure).hasMessageContainingAll("late", "idle"))
                    .verify(Engines.PATIENCE);
        }
    }

    @Test
    void aSinkThatStallsForLongerThanIdleMakesNoRowLate() {
        Flow ahead = Pipeline.named("stall")
                .read(ticks(Flux.range(5000, 5000).map(Tick::at)).idle(ofMillis(400)));
        Flow behind =
                ahead.pipeline().read(ticks(Flux.range(0, 5000).map(Tick::at)).idle(ofMillis(400)));
        ahead.merge(behind).window(COUNTS).write(Sinks.discard());
        try (Millrace engine = Engines.with(2, 8)) {
            StepVerifier.create(engine.flux(behind, Tick.class), 1)
                    .expectNextCount(1)
                    .thenAwait(ofMillis(1500))
                    .thenRequest(Long.MAX_VALUE)
                    .expectNextCount(4999)
                    .expectComplete()
                    .verify(Engines.PATIENCE);
        }
    }

    static Stream<UnaryOperator<Flow>> forgetfulSteps() {
        return Stream.of(
                flow -> flow.window(Windows.tumble(ofSeconds(100)).by("name").compute("n", "last(name)")),
                flow -> flow.window(
                        Windows.hop(ofSeconds(100), ofSeconds(50)).by("k").compute("n", "var(i)")),
                flow -> flow.window(
                        Windows.session(ofSeconds(100)).by("name", "k").compute("n", "count()")),
                flow -> flow.rolling(Rolling.rows(9)
                        .by("k")
                        .expire(ofSeconds(100))
                        .compute("n", "mean(i)")
                        .compute("before", "lag(name, 1)")),
                flow -> flow.frame(Frames.of("i", 4).by("k").expire(ofSeconds(100))),
                flow -> flow.join(
                        flow, Join.between(ofSeconds(-9), ofSeconds(9)).by("k")),
                flow -> flow.join(flow, Join.asOf(Duration.ofDays(9000)).by("name")));
    }

    @ParameterizedTest
    @MethodSource("forgetfulSteps")
    void everNewKeysFitASmallBudget(UnaryOperator<Flow> step) {
        Flow flow = step.apply(seconds(1_000_000).map("k", "i").map("name", "where(i % 2 == 0, 'even', 'odd')"))
                .write(Sinks.discard());
        try (Millrace engine =
                Millrace.builder().lanes(2).batchRows(2000).memory("12MiB").start()) {
            assertThat(engine.run(flow.pipeline()).await().rowsRead()).isEqualTo(1_000_000);
        }
    }

    @Test
    void stateOverTheBudgetNamesItsStep() {
        Flow flow = count(10_000_000)
                .map("t", "timestamp(i)")
                .time("t")
                .window(COUNTS.by("i"))
                .as("hoard")
                .write(Sinks.discard());
        try (Millrace engine = Millrace.builder().memory("16MiB").start()) {
            assertThatThrownBy(() -> engine.run(flow.pipeline()).await())
                    .hasMessageContainingAll("'hoard'", "--memory");
        }
    }

    @Test
    void anExpiredKeyStartsItsFrameAfresh() {
        assertThat(rows(seconds(12)
                        .filter("i in [0, 1, 2, 9, 10, 11]")
                        .frame(Frames.of("i", 2).expire(ofSeconds(5)))
                        .select("i")))
                .containsExactly("[0, 1]", "[9, 10]");
    }

    @Test
    void aggregatesTensorsElementByElementAndKeepsTypes() {
        Windows windows = COUNTS.compute("mean", "mean(x)")
                .compute("top", "max(x)")
                .compute("any", "max(i > 1)")
                .compute("until", "max(t)")
                .compute("none", "std(nan)")
                .compute("sum", "sum(nan)");
        Flow flow = seconds(3)
                .map("x", "f32([i, 1 / i - 1 / i])")
                .window(windows)
                .select("mean", "top", "any", "until", "none", "sum");
        assertThat(flow.schema())
                .hasToString("{mean: f64[2], top: f32[2], any: bool, until: timestamp, none: f64, sum: f64}");
        assertThat(rows(flow)).containsExactly("[1.0, 0.0] [2.0, 0.0] true 1970-01-01T00:00:02Z NaN 0.0");
    }

    @Test
    void aSumOverflowsOnlyIfItsTotalDoesAndIsUsed() {
        Flow flow = seconds(3).map("big", "[9223372036854775807, 5, -9][i]");
        assertThat(rows(flow.window(COUNTS.compute("s", "sum(big)")).select("s")))
                .containsExactly("9223372036854775803");
        Flow running = flow.rolling(Rolling.all().compute("s", "sum(big)"));
        assertThatThrownBy(() -> rows(running))
                .hasMessageContainingAll("overflow", "generated row 1")
                .hasMessageNotContaining("result0");
        assertThat(rows(running.select("i"))).hasSize(3);
    }

    @Test
    void aValueThatHasLeftLeavesNoTrace() {
        Flow flow = count(6).map("v", "[1e300, inf, 1e9, 1e9 + 1, 1e9 + 2, 1e9 + 3][i]")
                .rolling(Rolling.rows(2).compute("m", "mean(v)").compute("s", "var(v)"))
                .filter("i > 3");
        assertThat(rows(flow.map("m", "m - 1e9").select("m", "s"))).containsExactly("1.5 0.25", "2.5 0.25");
    }

    @Test
    void takesAnAggregateOfTheUsers() {
        Aggregator product = new Aggregator() {
            @Override
            public double[] initial() {
                return new double[] {1};
            }

            @Override
            public void add(double[] state, double value) {
                state[0] *= value;
            }

            @Override
            public void merge(double[] state, double[] later) {
                state[0] *= later[0];
            }

            @Override
            public double result(double[] state) {
                return state[0];
            }
        };
        assertThat(rows(seconds(4)
                        .window(Windows.hop(ofSeconds(3), ofSeconds(2)).compute("p", product, col("i").add(2)))
                        .select("p")))
                .containsExactly("2.0", "24.0", "20.0");
        assertThat(rows(count(4).rolling(Rolling.rows(2).compute("p", product, col("i").add(2)))
                        .select("p")))
                .containsExactly("2.0", "6.0", "12.0", "20.0");
    }

    @Test
    void aTimerThatRepeatsEndsAfterTheLastRow() {
        KeyedFunction<Nothing, Nothing, Second> heartbeat = new KeyedFunction<>() {
            @Override
            public void onRow(Nothing row, Key<Nothing, Second> key) {
                if (key.state().isEmpty()) {
                    key.update(row);
                    key.setTimer(key.time().plusSeconds(4));
                }
            }

            @Override
            public void onTimer(Key<Nothing, Second> key) {
                key.emit(new Second(key.time().getEpochSecond()));
                key.setTimer(key.time().plusSeconds(4));
            }
        };
        assertThat(rows(seconds(10)
                        .map("k", "i > 0")
                        .process(List.of("k"), Nothing.class, Nothing.class, Second.class, heartbeat)))
                .containsExactly("false 4", "true 5", "false 8", "true 9", "false 12", "true 13");
    }

    @Test
    void aKeyedFunctionsMistakesAreLocated() {
        record Listed(List<String> seen) {}
        class Careless<S> implements KeyedFunction<Nothing, S, Second> {
            @Override
            public void onRow(Nothing row, Key<S, Second> key) {
                key.update(key.state().orElseThrow());
            }
        }
        assertThatThrownBy(() ->
                        seconds(1).process(List.of(), Nothing.class, Listed.class, Second.class, new Careless<>()))
                .hasMessageContaining("step 'process': in Listed: 'seen' is a List");
        assertThatThrownBy(() -> rows(
                        seconds(1).process(List.of(), Nothing.class, Nothing.class, Second.class, new Careless<>())))
                .hasMessageContaining("No value present, at EventTimeTest.java:");
    }

    @Test
    void anUnmatchedIntegerNeedsAFill() {
        Flow left = seconds(2);
        Flow right = left.filter("i > 0").map("v", "i * 1.5").select("i", "v");
        assertThat(rows(left.join(right, Join.asOf(ofSeconds(1))).select("v"))).containsExactly("NaN", "1.5");
        assertThatThrownBy(() -> rows(left.join(right, Join.asOf(ofSeconds(1)))))
                .hasMessageContainingAll("no match", "i_right", "fill");
        assertThatThrownBy(() -> left.join(right, Join.asOf(ofSeconds(1)).fill("i", 0.5)))
                .hasMessageContaining("i64 can hold");
    }

    @Test
    void refusesWhatCannotWork() {
        assertThatThrownBy(() -> count(1).window(COUNTS))
                .hasMessageContainingAll("EventTimeTest.java", "needs event time");
        assertThatThrownBy(() -> Pipeline.named("open")
                        .read(Sources.from(Flux.<Tick>never(), Tick.class).time("at")))
                .hasMessageContaining("needs 'delay'");
        assertThatThrownBy(() -> seconds(1).window(COUNTS.compute("m", "maen(i)")))
                .hasMessageContaining("did you mean 'mean'?");
        assertThatThrownBy(() -> seconds(1).window(COUNTS.compute("m", "i + 1")))
                .hasMessageContaining("no aggregate");
        assertThatThrownBy(() -> seconds(1).rolling(Rolling.all().compute("m", "lag(i, 1)")))
                .hasMessageContaining("fill=0");
    }

    @Test
    void followsAFileAsItGrows(@TempDir Path folder) throws IOException {
        Path log = Files.writeString(folder.resolve("log.csv"), "n\n1\n2");
        Consumer<Map.Entry<String, StandardOpenOption>> write =
                text -> Mono.fromCallable(() -> Files.writeString(log, text.getKey(), text.getValue()))
                        .block();
        try (Millrace engine = Millrace.start()) {
            StepVerifier.create(engine.flux(
                            Pipeline.named("follow")
                                    .read(Sources.file(log).follow().column("n", "i64")),
                            Long.class))
                    .expectNext(1L)
                    .then(() -> write.accept(Map.entry("5\n3\n", StandardOpenOption.APPEND)))
                    .expectNext(25L, 3L)
                    .then(() -> write.accept(Map.entry("", StandardOpenOption.TRUNCATE_EXISTING)))
                    .expectErrorSatisfies(
                            failure -> assertThat(failure).hasMessageContainingAll("log.csv", "truncated"))
                    .verify(Engines.PATIENCE);
        }
    }
}
