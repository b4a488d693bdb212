package dev.millrace.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Pool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A table numbers keys as a map in order of arrival does, whichever way a key is stored and found. */
class KeyTableTest {
    private static final Map<String, IntFunction<List<Object>>> KEYS = Map.of(
            "i64", n -> List.of((long) n - 5),
            "i64 far apart", n -> List.of((long) n << 40),
            "i32", n -> List.of((long) -n),
            "string", n -> List.of("\0ü".repeat(n % 9).substring(n % 9 == 0 ? 0 : n % 2) + (n < 9 ? "" : n)),
            "string i64", n -> List.of("k".repeat(n % 20), (long) n / 20));

    static Stream<Arguments> cases() {
        return KEYS.keySet().stream()
                .sorted()
                .flatMap(kind -> IntStream.of(1, 300, 40_000).mapToObj(count -> Arguments.of(kind, count)));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void numbersKeysInTheOrderThatTheyCome(String kind, int keyCount) {
        Random random = new Random(keyCount);
        Schema schema = schema(kind);
        try (Pool pool = new Pool(1 << 28, 1 << 20);
                KeyTable table = new KeyTable(pool, schema, schema.names())) {
            Map<List<Object>, Integer> expected = new LinkedHashMap<>();
            for (int round = 0; round < 24; round++) {
                List<List<Object>> keys = random.ints(round % 4 == 0 ? 3 : 3000, 0, keyCount)
                        .mapToObj(KEYS.get(kind))
                        .toList();
                long[] scopes = new long[keys.size()];
                Arrays.fill(scopes, random.nextInt(keys.size()), keys.size(), random.nextInt(3));
                Batch batch = batch(pool, schema, keys);

                assertThat(table.find(new Keys(schema, schema.names()), batch))
                        .containsExactly(keys.stream()
                                .mapToInt(key -> expected.getOrDefault(List.of(key, 0L), expected.size()))
                                .toArray());
                assertThat(Arrays.copyOf(table.resolve(batch, scopes), keys.size()))
                        .containsExactly(IntStream.range(0, keys.size())
                                .map(row -> expected.computeIfAbsent(
                                        List.of(keys.get(row), scopes[row]), _ -> expected.size()))
                                .toArray());
                if (round % 5 == 4) {
                    keepSome(table, expected, random);
                }
            }
            assertThat(entries(table, pool)).isEqualTo(List.copyOf(expected.keySet()));
        }
    }

    private static void keepSome(KeyTable table, Map<List<Object>, Integer> expected, Random random) {
        expected.values().removeIf(_ -> random.nextInt(3) == 0);
        table.retain(expected.values().stream().mapToInt(Integer::intValue).toArray());
        AtomicInteger next = new AtomicInteger();
        expected.replaceAll((_, _) -> next.getAndIncrement());
    }

    private static List<List<Object>> entries(KeyTable table, Pool pool) {
        List<Column> columns =
                table.columns(pool, IntStream.range(0, table.size()).toArray(), table.size());
        return IntStream.range(0, table.size())
                .mapToObj(entry -> List.<Object>of(
                        columns.stream()
                                .<Object>map(column -> column.type().element() == DType.STRING
                                        ? column.getString(entry)
                                        : column.getLong(entry))
                                .toList(),
                        table.scope(entry)))
                .toList();
    }

    private static Schema schema(String kind) {
        return kind.equals("string i64")
                ? Schema.of("a", "string").with("b", Type.of(DType.I64))
                : Schema.of("a", kind.replace(" far apart", ""));
    }

    private static Batch batch(Pool pool, Schema schema, List<List<Object>> keys) {
        List<Column> columns = new ArrayList<>();
        for (Type type : schema.types()) {
            ColumnBuilder column = new ColumnBuilder(pool, type, keys.size());
            for (int row = 0; row < keys.size(); row++) {
                if (keys.get(row).get(columns.size()) instanceof Long number) {
                    column.setLong(row, number);
                } else {
                    column.setString(row, (String) keys.get(row).get(columns.size()));
                }
            }
            columns.add(column.build(keys.size()));
        }
        return new Batch(keys.size(), columns, Places.counting("row", 0));
    }
}
