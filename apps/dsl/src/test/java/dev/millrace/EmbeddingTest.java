package dev.millrace;

import static dev.millrace.Engines.count;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.batch.BadRow;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.runtime.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

@SuppressWarnings("ArrayRecordComponent")
class EmbeddingTest {
    record Everything(
            boolean flag,
            byte tiny,
            short small,
            int medium,
            long large,
            float single,
            Double boxed,
            String text,
            Instant time,
            @Dims({2, 2}) int[] grid) {}

    record Signal(int id, @Dims(3) float[] x) {}

    record Score(long id, double score) {}

    record Numbered(long i) {}

    record Narrow(
            @Dims(2) boolean[] flags,
            @Dims(2) byte[] tiny,
            @Dims(2) short[] small,
            @Dims(2) float[] single,
            @Dims(2) long[] large) {}

    record Wide(boolean[] flags, short[] tiny, long[] small, double[] single, long[] large) {}

    private final Millrace engine = Engines.with(2, 16);
    private final Pipeline pipeline = Pipeline.named("embedded");

    @AfterEach
    void close() {
        engine.close();
    }

    @Test
    void recordsComeBackAsTheyWentIn() {
        Everything full = new Everything(
                true,
                (byte) -3,
                (short) 300,
                70_000,
                Long.MIN_VALUE,
                1.5f,
                2.5,
                "Zürich",
                Instant.parse("1969-07-20T20:17:40.000000001Z"),
                new int[] {1, 2, 3, 4});
        Everything sparse = new Everything(false, (byte) 0, (short) 0, 0, 0, 0, null, null, null, new int[4]);
        List<Everything> back = engine.flux(
                        pipeline.read(Sources.from(Flux.just(full, sparse), Everything.class)), Everything.class)
                .collectList()
                .block();
        assertThat(back.getFirst()).usingRecursiveComparison().isEqualTo(full);
        assertThat(back.getLast())
                .extracting(Everything::boxed, Everything::text, Everything::time)
                .containsExactly(Double.NaN, "", null);
    }

    @Test
    void arraysComeBackAsTheyWereOrWiderUnlessTheirLengthIsWrong() {
        Narrow sent = new Narrow(
                new boolean[] {false, true},
                new byte[] {-1, 2},
                new short[] {-300, 4},
                new float[] {0.5f, -6},
                new long[] {7, Long.MIN_VALUE});
        Narrow cut = new Narrow(sent.flags(), sent.tiny(), new short[1], sent.single(), sent.large());
        Flow flow = pipeline.read(Sources.from(Flux.just(sent, cut, sent), Narrow.class));
        List<String> reasons = new CopyOnWriteArrayList<>();
        pipeline.rejects().subscribe(bad -> reasons.add(bad.reason()));

        assertThat(engine.flux(flow, Narrow.class).collectList().block())
                .usingRecursiveFieldByFieldElementComparator()
                .containsExactly(sent, sent);
        assertThat(reasons).containsExactly("'small' has 1 element, but i16[2] needs 2");
        assertThat(engine.flux(Pipeline.named("wider").read(Sources.of(List.of(sent), Narrow.class)), Wide.class)
                        .blockLast())
                .usingRecursiveComparison()
                .isEqualTo(new Wide(
                        sent.flags(), new short[] {-1, 2}, new long[] {-300, 4}, new double[] {0.5, -6}, sent.large()));
    }

    @Test
    void anArrayCanBeUsedAgainAtOnce() {
        float[] reused = new float[2];
        Flux<float[]> arrays = Flux.range(0, 1000).map(i -> {
            Arrays.fill(reused, i);
            return reused;
        });
        Flow sums = pipeline.read(Sources.from(arrays, float[].class).column("x", "f32[2]"))
                .map("x", "i32(sum(x))");
        assertThat(engine.flux(sums, Integer.class).collectList().block())
                .isEqualTo(IntStream.range(0, 1000).mapToObj(i -> 2 * i).toList());
    }

    @Test
    void takesBatchesOnAndOffTheHeap() {
        Rows batch =
                Rows.of("x", IntStream.range(0, 80).toArray(), 2).and(Rows.of("name", Collections.nCopies(40, "a")));
        Flow sums = pipeline.read(Sources.from(Flux.just(batch, batch.offHeap(), batch), Rows.class)
                        .schema(batch.schema()))
                .filter("name == 'a'")
                .map("x", "sum(x)")
                .select("x");
        assertThat(engine.flux(sums, Long.class).collectList().block())
                .isEqualTo(LongStream.range(0, 120)
                        .mapToObj(row -> row % 40 * 4 + 1)
                        .toList());
    }

    @Test
    void aRowDoesNotWaitForAPublisherThatBlocks() {
        Flux<Long> stuck = Flux.just(7L)
                .concatWith(Mono.fromCallable(() -> new CountDownLatch(1).await(1, TimeUnit.MINUTES) ? 0L : 1L)
                        .onErrorComplete());
        StepVerifier.create(engine.flux(pipeline.read(Sources.from(stuck, Long.class)), Long.class))
                .expectNext(7L)
                .thenCancel()
                .verify(Duration.ofSeconds(30));
    }

    @Test
    void aPublishersErrorFollowsItsRows() {
        Flux<Long> broken = Flux.just(1L, 2L).concatWith(Mono.error(new IllegalStateException("sensor unplugged")));
        StepVerifier.create(engine.flux(pipeline.read(Sources.from(broken, Long.class)), Long.class))
                .expectNext(1L, 2L)
                .verifyErrorSatisfies(failure -> assertThat(failure)
                        .hasMessageContaining("sensor unplugged")
                        .hasCauseInstanceOf(IllegalStateException.class));
    }

    @Test
    void refusesAJavaTypeThatWouldLoseValues() {
        assertThatThrownBy(() -> engine.flux(count(1), Integer.class))
                .isInstanceOf(PipelineException.class)
                .hasMessageContainingAll("i64", "Integer");
    }

    @Test
    void runsStepsWrittenInJava() {
        Flow scores = count(40)
                .map(Numbered.class, Score.class, row -> new Score(row.i(), (double) Math.floorDiv(100, row.i() - 2)))
                .mapBatches(
                        Schema.of("id", "i64"),
                        rows -> Rows.of(
                                "id",
                                LongStream.of(rows.longs("id")).map(id -> -id).toArray()));
        CompletableFuture<List<BadRow>> rejects =
                scores.pipeline().rejects().collectList().toFuture();
        assertThat(engine.flux(scores, Long.class).collectList().block())
                .hasSize(39)
                .startsWith(0L, -1L, -3L);
        assertThat(rejects.join())
                .singleElement()
                .extracting(BadRow::describe)
                .asString()
                .contains("ArithmeticException", "i = 2");
    }

    @Test
    void aFunctionAnswersEachCallerAlone() {
        try (RowFunction<Signal, Score> score = engine.function(
                Signal.class, Score.class, rows -> rows.filter("id % 5 != 1").map("score", "sum(x) + 0 // (id % 5)"))) {
            List<String> answers = Flux.range(0, 2000)
                    .flatMapSequential(id -> Mono.defer(() ->
                                    score.apply(new Signal(id, id % 5 == 2 ? new float[1] : new float[] {id, 1, 0})))
                            .subscribeOn(Schedulers.parallel())
                            .map(Score::toString)
                            .defaultIfEmpty("filtered")
                            .onErrorResume(failure -> Mono.just(failure.getMessage())))
                    .collectList()
                    .block(Engines.PATIENCE);
            for (int id = 0; id < 2000; id++) {
                assertThat(answers.get(id))
                        .contains(List.of(
                                        "division by zero",
                                        "filtered",
                                        "f32[3] needs 3",
                                        new Score(id, id + 1).toString())
                                .get(Math.min(id % 5, 3)));
            }
            assertThat(score.apply(new Signal(6, new float[3])).blockOptional(Engines.PATIENCE))
                    .isEmpty();
        }
    }

    @Test
    void aClosedFunctionFailsItsCallers() {
        RowFunction<Numbered, Numbered> same = engine.function(Numbered.class, Numbered.class, rows -> rows);
        same.close();
        StepVerifier.create(
                        Flux.defer(() -> same.apply(new Numbered(1))).repeat().then())
                .expectErrorMessage("the function is closed")
                .verify(Engines.PATIENCE);
    }

    @Test
    void stopDrainsAnEndlessRun(@TempDir Path folder) throws IOException {
        Path out = folder.resolve("out.csv");
        pipeline.read(Sources.generate()).map("twice", "i * 2").throttle(20_000).write(Sinks.file(out));
        Run run = engine.run(pipeline);
        Flux.interval(Duration.ofMillis(10))
                .onBackpressureDrop()
                .filter(_ -> run.progress().rowsWritten() > 0)
                .blockFirst(Engines.PATIENCE);
        Summary summary = run.stop().await();
        assertThat(summary.stopped()).isTrue();
        assertThat(Files.readAllLines(out))
                .hasSize((int) summary.rowsRead() + 1)
                .endsWith((summary.rowsRead() - 1) + "," + (2 * summary.rowsRead() - 2));
    }

    @Test
    void stoppingAFiniteRunLeavesItsOutputAlone(@TempDir Path folder) throws IOException {
        Path out = Files.writeString(folder.resolve("out.csv"), "old");
        assertThat(engine.run(count(Long.MAX_VALUE).write(Sinks.file(out)).pipeline())
                        .stop()
                        .await()
                        .stopped())
                .isTrue();
        assertThat(folder.toFile().list()).containsExactly("out.csv");
        assertThat(out).hasContent("old");
    }
}
