package dev.millrace;

import static dev.millrace.Engines.count;
import static dev.millrace.Engines.rows;
import static dev.millrace.Expressions.col;
import static dev.millrace.Expressions.lit;
import static dev.millrace.Expressions.stack;
import static dev.millrace.Expressions.sum;
import static dev.millrace.Expressions.where;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.runtime.Summary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class StepsTest {
    record Keyed(String name, long group, int value, String note) {}

    @Test
    void textAndBuiltExpressionsMeanTheSame() {
        Expr built = where(col("i").mod(2).eq(0), sum(stack(col("i"), col("i").mul(1.5))), lit(-1));
        assertThat(rows(count(3).map("y", built)))
                .containsExactly("0 0.0", "1 -1.0", "2 5.0")
                .isEqualTo(rows(count(3).map("y", "where(i % 2 == 0, sum([i, i * 1.5]), -1)")));
    }

    @Test
    void aReplacedColumnKeepsItsPlace() {
        assertThat(rows(count(1).map("a", "1").map("b", "2").throttle(1e9).map("a", "'x'")))
                .containsExactly("0 'x' 2");
    }

    @Test
    void keepsOrderAcrossLanes() {
        try (Millrace engine = Engines.with(4, 64)) {
            assertThat(engine.flux(count(100_000).filter("i % 3 != 0").map("i", "i * 2"), Long.class)
                            .collectList()
                            .block())
                    .isEqualTo(LongStream.range(0, 100_000)
                            .filter(i -> i % 3 != 0)
                            .map(i -> i * 2)
                            .boxed()
                            .toList());
        }
    }

    @Test
    void framesMatchANaiveVersionForRandomKeysAndSplits() {
        Random random = new Random(11);
        for (int trial = 0; trial < 60; trial++) {
            int size = random.nextInt(1, 6);
            int step = random.nextInt(1, 8);
            int keys = random.nextInt(1, 90);
            int run = random.nextInt(1, 9);
            boolean pads = random.nextBoolean();
            List<Keyed> input = IntStream.range(0, 300)
                    .mapToObj(i -> {
                        int key = new SplittableRandom(i / run).nextInt(keys);
                        return new Keyed("k".repeat(key / 3), key % 3, i, "é".repeat(i % 7));
                    })
                    .toList();
            Frames frames = Frames.of("value", size).step(step).by("name", "group");
            Flow framed = Pipeline.named("frames")
                    .read(Sources.from(Flux.fromIterable(input), Keyed.class))
                    .frame(pads ? frames.padTail() : frames);
            try (Millrace engine = Engines.with(random.nextInt(1, 4), random.nextInt(1, 70))) {
                assertThat(rows(engine, framed)).isEqualTo(naiveFrames(input, size, step, pads));
            }
        }
    }

    private static List<String> naiveFrames(List<Keyed> input, int size, int step, boolean pads) {
        Map<String, List<Keyed>> byKey = new LinkedHashMap<>();
        List<String> frames = new ArrayList<>();
        BiConsumer<List<Keyed>, Integer> emit = (seen, start) -> frames.add("'%s' %d %s '%s'"
                .formatted(
                        seen.getLast().name(),
                        seen.getLast().group(),
                        IntStream.range(start, start + size)
                                .mapToObj(i -> i < seen.size() ? seen.get(i).value() : 0)
                                .toList(),
                        seen.getLast().note()));
        for (Keyed row : input) {
            List<Keyed> seen = byKey.computeIfAbsent(row.name() + row.group(), _ -> new ArrayList<>());
            seen.add(row);
            if (seen.size() >= size && (seen.size() - size) % step == 0) {
                emit.accept(seen, seen.size() - size);
            }
        }
        for (List<Keyed> seen : byKey.values()) {
            int whole = seen.size() < size ? 0 : (seen.size() - size) / step + 1;
            if (pads && seen.size() > whole * step && (whole == 0 || seen.size() > (whole - 1) * step + size)) {
                emit.accept(seen, whole * step);
            }
        }
        return frames;
    }

    @Test
    void framesManyKeys() {
        try (Millrace engine = Millrace.start()) {
            Flow pairs = count(400_000)
                    .map("k", "i % 200000")
                    .frame(Frames.of("i", 2).by("k"))
                    .filter("i[0] == k and i[1] == k + 200000");
            assertThat(engine.flux(pairs)
                            .reduce(0, (total, batch) -> total + batch.size())
                            .block())
                    .isEqualTo(200_000);
        }
    }

    @Test
    void explodeRepeatsTheOtherColumns() {
        assertThat(rows(count(2).map("x", "reshape([1, 2, 3, 4, 5, 6], [3, 2]) + i")
                        .explode("x")))
                .containsExactly("0 [1, 2]", "0 [3, 4]", "0 [5, 6]", "1 [2, 3]", "1 [4, 5]", "1 [6, 7]");
    }

    @Test
    void zipsBranchesThatAreFarApart() {
        Flow source = count(3000);
        Flow late = source.filter("i >= 2000").map("j", "i").select("j");
        assertThat(rows(source.filter("i < 1000").zip(late).filter("i % 999 == 0")))
                .containsExactly("0 2000", "999 2999");
    }

    @Test
    void zipRefusesUnequalLengths() {
        Flow three = count(3);
        Flow four = three.pipeline().read(Sources.generate(4)).map("j", "i").select("j");
        assertThatThrownBy(() -> rows(three.zip(four)))
                .isInstanceOf(RunException.class)
                .hasMessageContaining("input 1 ended after 3 rows");
    }

    @Test
    void mergeKeepsEachInputsOrder() {
        Flow source = count(500);
        try (Millrace engine = Engines.with(2, 7)) {
            List<Long> merged = engine.flux(source.merge(source.map("i", "i + 1000")), Long.class)
                    .collectList()
                    .block();
            assertThat(merged).hasSize(1000).filteredOn(i -> i < 1000).isSorted();
            assertThat(merged).filteredOn(i -> i >= 1000).hasSize(500).isSorted();
        }
    }

    @Test
    void limitEndsOneBranchAndLeavesTheOther() {
        Flow source = count(1000);
        source.limit(3).write(Sinks.discard());
        assertThat(Engines.run(source.write(Sinks.discard())).rowsWritten()).isEqualTo(1003);
        assertThat(rows(Pipeline.named("endless").read(Sources.generate()).limit(0)))
                .isEmpty();
    }

    @Test
    void throttleNeverRunsAhead() {
        assertThat(Engines.run(count(60).throttle(200).write(Sinks.discard())).elapsed())
                .isGreaterThan(Duration.ofMillis(270));
    }

    @Test
    void latestEndsWithTheNewestRowAndCountsTheRest() {
        Flow newest = count(10_000).latest().throttle(50).write(Sinks.discard());
        Summary summary = Engines.run(newest);
        assertThat(summary.rowsWritten() + summary.stages().get(1).counts().get("stale rows dropped"))
                .isEqualTo(10_000);
        try (Millrace engine = Millrace.start()) {
            assertThat(rows(engine, newest)).endsWith("9999");
        }
    }

    @Test
    void runsHundredsOfStepsFusedOrNot() {
        Flow fused = count(5);
        Flow apart = count(5);
        for (int step = 0; step < 300; step++) {
            fused = fused.map("i", "i + 1");
            apart = apart.map("i", "i + 1").on("cpu:" + step % 2);
        }
        try (Millrace engine = Engines.with(2, 2)) {
            assertThat(rows(engine, fused))
                    .containsExactly("300", "301", "302", "303", "304")
                    .isEqualTo(rows(engine, apart));
        }
    }

    @Test
    void aMistakeQuotesItsJavaLine() {
        assertThatThrownBy(() -> count(1).filter("j > 0"))
                .isInstanceOf(PipelineException.class)
                .message()
                .matches("StepsTest.java:\\d+: step 'filter': unknown column 'j'.*\\n.*\\| assertThatThrownBy.*");
    }
}
