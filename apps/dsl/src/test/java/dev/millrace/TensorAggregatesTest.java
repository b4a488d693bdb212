package dev.millrace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** An aggregate of tensors gives for each element what it gives for a column of scalars. */
class TensorAggregatesTest {
    private static final int ELEMENTS = 11;
    private static final List<Integer> COMPARED = List.of(0, 7, 10);
    private static final List<String> EVERYWHERE = List.of(
            "count(%s)", "sum(%s)", "mean(%s)", "min(%s)", "max(%s)", "var(%s)", "first(%s)", "last(%s)", "median(%s)");
    private static final List<String> ROLLING = List.of("ewma(%s, 0.3)", "lag(%s, 1, fill=1)", "lag(%s, 3, fill=1)");

    static Stream<Arguments> cases() {
        return Stream.of("f64", "f32", "f16", "i64", "i32", "u8", "bool")
                .flatMap(type -> Stream.of("hop", "rows").map(kind -> Arguments.of(type, kind)));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void worksElementByElement(String type, String kind) {
        List<String> aggregates = Stream.concat(
                        EVERYWHERE.stream(), kind.equals("rows") ? ROLLING.stream() : Stream.empty())
                .toList();
        Map<String, String> entries = new LinkedHashMap<>();
        for (String aggregate : aggregates) {
            String name = "a" + aggregates.indexOf(aggregate);
            entries.put(name, aggregate.formatted("x"));
            COMPARED.forEach(element -> entries.put(name + "_" + element, aggregate.formatted("x[" + element + "]")));
        }

        try (Millrace engine = Engines.with(2, 50)) {
            List<Rows> batches = TestKit.batches(engine, aggregate(input(type), kind, entries));

            assertThat(batches).isNotEmpty();
            for (Rows batch : batches) {
                for (int row = 0; row < batch.size(); row++) {
                    for (int index = 0; index < aggregates.size(); index++) {
                        for (int element : COMPARED) {
                            assertThat((Double) batch.get("a" + index, row).getDouble(element))
                                    .as(aggregates.get(index))
                                    .isEqualTo((Double) batch.get("a" + index + "_" + element, row)
                                            .getDouble(0));
                        }
                    }
                }
            }
        }
    }

    /** A fifth of the floats are missing. */
    private static Flow input(String type) {
        String whole = "(i * i * steps + i) % 101";
        String values = type.startsWith("f") ? "where(" + whole + " < 20, nan, " + whole + " / 7 - 9)" : whole + " % 7";
        return Pipeline.named("test")
                .constant("steps", Tensor.ofLongs(Type.of(DType.I64, ELEMENTS), i -> 3L * i + 1))
                .read(Sources.generate(120))
                .map("x", type + "(" + values + ")")
                .map("key", "i % 3")
                .map("at", "timestamp(i * 1000000)")
                .time("at", Duration.ZERO);
    }

    private static Flow aggregate(Flow rows, String kind, Map<String, String> entries) {
        Windows windows =
                Windows.hop(Duration.ofMillis(12), Duration.ofMillis(4)).by("key");
        Rolling rolling = Rolling.rows(5).by("key");
        for (Map.Entry<String, String> entry : entries.entrySet()) {
            windows = windows.compute(entry.getKey(), entry.getValue());
            rolling = rolling.compute(entry.getKey(), entry.getValue());
        }
        return kind.equals("hop") ? rows.window(windows) : rows.rolling(rolling);
    }
}
