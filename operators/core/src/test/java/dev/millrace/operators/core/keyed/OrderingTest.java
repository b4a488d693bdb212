package dev.millrace.operators.core.keyed;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrderingTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 32, 33, 700, 70_000})
    void agreesWithAStableSort(int count) {
        Random random = new Random(count);
        List<IntToLongFunction> kinds = List.of(
                _ -> random.nextLong(),
                _ -> random.nextLong(5) << 20,
                i -> 1000L * i - random.nextLong(50_000),
                _ -> random.nextInt(50) == 0 ? Long.MAX_VALUE : -random.nextLong(1000));
        for (IntToLongFunction kind : kinds) {
            long[] keys = IntStream.range(0, count).mapToLong(kind).toArray();

            assertThat(Ordering.of(keys))
                    .isEqualTo(IntStream.range(0, count)
                            .boxed()
                            .sorted(Comparator.comparingLong(i -> keys[i]))
                            .mapToInt(Integer::intValue)
                            .toArray());
        }
    }
}
