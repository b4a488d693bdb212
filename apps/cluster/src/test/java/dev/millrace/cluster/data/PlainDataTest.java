package dev.millrace.cluster.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.graph.Step;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class PlainDataTest {
    enum Colour {
        RED,
        GREEN
    }

    record Sample(
            String text,
            List<Colour> colours,
            Map<String, Tensor> constants,
            Optional<Duration> pause,
            OptionalLong limit,
            Schema schema,
            Expr expression,
            @Nullable Sample next) {}

    record Holder(Function<Long, Long> function) {}

    static final class Doubler implements Function<Long, Long> {
        @Override
        public Long apply(Long value) {
            return 2 * value;
        }
    }

    private static final AtomicInteger MADE = new AtomicInteger();

    record Unwanted(int number) {
        Unwanted {
            MADE.incrementAndGet();
        }
    }

    private static Sample sample(@Nullable Sample next) {
        return new Sample(
                "größe\0",
                List.of(Colour.GREEN, Colour.RED),
                Map.of("w", Tensor.of(new float[] {1, Float.NaN, 3, 4}, 2, 2)),
                Optional.of(Duration.ofNanos(-5)),
                OptionalLong.empty(),
                Schema.of("x", "f32[3,4]").with("k", "string"),
                Expr.parse("clip(x * 2, -1, 1)[0, 1:]"),
                next);
    }

    @Test
    void recordsComeBackEqual() {
        Sample sample = sample(sample(null));
        assertThat(PlainData.read(PlainData.write(sample), Sample.class)).isEqualTo(sample);
    }

    @Test
    void anObjectThatIsMetOftenIsWrittenOnce() {
        Expr doubled = Expr.of(Tensor.of(new float[10_000]));
        for (int level = 0; level < 60; level++) {
            doubled = Expr.call("+", doubled, doubled);
        }
        assertThat(PlainData.write(doubled)).hasSizeLessThan(45_000);
    }

    @Test
    void aClassWithoutFieldsTravelsAndALambdaDoesNot() {
        assertThat(PlainData.read(PlainData.write(new Holder(new Doubler())), Holder.class)
                        .function()
                        .apply(21L))
                .isEqualTo(42);
        assertThatThrownBy(() -> PlainData.write(new Holder(value -> value))).hasMessageContaining("a lambda");
        assertThatThrownBy(() -> PlainData.write(List.of(new StringBuilder())))
                .hasMessageContaining("java.lang.StringBuilder");
    }

    record Box<T>(T content) {}

    record Sorted(List<TreeMap<String, Long>> tables) {}

    @Test
    void whatWouldArriveChangedOrNotAtAllStaysHome() {
        Map<String, Object> values = Map.of(
                "its own way to compare keys", new Box<>(new TreeMap<String, Long>(String.CASE_INSENSITIVE_ORDER)),
                "only a List, a Set or a Map", new Sorted(List.of(new TreeMap<>())),
                "a null in it", new Box<>(Arrays.asList("a", null)),
                "DayOfWeek that is declared only as T", new Box<>(DayOfWeek.MONDAY));
        values.forEach((reason, value) -> assertThatThrownBy(() -> PlainData.write(value))
                .hasMessageContainingAll("stays in the submitting process", reason));
        Box<?> plain = new Box<>(new TreeMap<>(Map.of("a", new ArrayList<>(List.of(1L)))));
        assertThat(PlainData.read(PlainData.write(plain), Box.class)).isEqualTo(plain);
    }

    @Test
    void aMissingClassIsNamed() {
        byte[] bytes = new String(PlainData.write(new Holder(new Doubler())), StandardCharsets.ISO_8859_1)
                .replace("Doubler", "Tripler")
                .getBytes(StandardCharsets.ISO_8859_1);
        assertThatThrownBy(() -> PlainData.read(bytes, Holder.class))
                .isInstanceOf(PipelineException.class)
                .hasMessageContaining("PlainDataTest$Tripler is not on the class path");
    }

    @Test
    void aClassThatIsNotExpectedIsNeverMade() {
        byte[] bytes = PlainData.write(new Unwanted(1));
        MADE.set(0);
        assertThatThrownBy(() -> PlainData.read(bytes, Step.class)).hasMessageContaining("in place of");
        assertThat(MADE).hasValue(0);
    }

    @Test
    void nestingIsLimited() {
        Sample deep = null;
        for (int level = 0; level < PlainData.MOST_DEPTH; level++) {
            deep = sample(deep);
        }
        Sample deepest = deep;
        assertThatThrownBy(() -> PlainData.write(deepest)).hasMessageContaining("nested too deeply");
        ByteBuffer lists = ByteBuffer.allocate(1 << 20).put(PlainData.VERSION);
        while (lists.remaining() >= 5) {
            lists.put((byte) Tag.ALL.indexOf(Tag.LIST)).putInt(1);
        }
        assertThatThrownBy(() -> PlainData.read(lists.array(), List.class)).hasMessageContaining("nested too deeply");
    }

    @Test
    void damageGivesAnErrorOrSomeValueAndNothingWorse() {
        Random random = new Random(7);
        byte[] whole = PlainData.write(sample(sample(null)));
        int refused = 0;
        for (int trial = 0; trial < 5000; trial++) {
            byte[] bytes = Arrays.copyOf(whole, trial % 4 == 0 ? random.nextInt(whole.length) + 1 : whole.length);
            bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
            try {
                assertThat(PlainData.read(bytes, Sample.class)).isNotNull();
            } catch (PipelineException _) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(4000);
    }
}
