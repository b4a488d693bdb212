package dev.millrace.operators.core.keyed;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.state.Words;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SortedRunsTest {
    private record Row(long major, long minor, int run) {}

    private static final Comparator<Row> ORDER =
            Comparator.comparingLong(Row::major).thenComparingLong(Row::minor);
    private static final long[] MAJORS = {Long.MIN_VALUE, -1, 0, 1, Long.MAX_VALUE};

    @Test
    void mergesAsAStableSortDoes() {
        Random random = new Random(1);
        SortedRuns runs = new SortedRuns();
        for (int trial = 0; trial < 200; trial++) {
            List<List<Row>> added = new ArrayList<>();
            runs.clear();
            try (Arena arena = Arena.ofConfined()) {
                for (int count = random.nextInt(1, 12); added.size() < count; ) {
                    List<Row> rows = Stream.generate(
                                    () -> new Row(MAJORS[random.nextInt(5)], random.nextInt(9), added.size()))
                            .limit(random.nextInt(1, 40))
                            .sorted(ORDER)
                            .toList();
                    runs.add(origin(arena, rows, Row::major), origin(arena, rows, Row::minor), 0, rows.size());
                    added.add(rows);
                }
            }
            runs.merge();

            List<Row> sorted =
                    added.stream().flatMap(List::stream).sorted(ORDER).toList();
            assertThat(IntStream.range(0, sorted.size())
                            .mapToObj(at -> added.get(runs.run(at)).get(runs.row(at))))
                    .isEqualTo(sorted);
        }
    }

    private static long origin(Arena arena, List<Row> rows, ToLongFunction<Row> field) {
        return Words.originOf(
                arena.allocateFrom(JAVA_LONG, rows.stream().mapToLong(field).toArray()));
    }
}
