package dev.millrace;

import static dev.millrace.Engines.count;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.scheduler.Explanation;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PlanTest {
    private final Millrace engine = Millrace.builder().lanes(2).memory("64MiB").start();

    @AfterEach
    void close() {
        engine.close();
    }

    private Explanation explain(Flow flow) {
        return engine.explain(flow.write(Sinks.discard()).pipeline());
    }

    @Test
    void fusesLightStepsAcrossAFilterButNotHeavyOnes() {
        Flow voiced = count(9).frame(Frames.of("i", 256))
                .map("x", "f32(i)")
                .filter("max(x) > 1")
                .map("y", "x * 2")
                .map("p", "tanh(power_spectrum(y))")
                .select("p");
        assertThat(explain(voiced).toString())
                .contains("3. map + filter + map#2 ", "4. map#3 + select ", "cpu:0, cpu:1", "memory bound");
    }

    @Test
    void aDemandIsMetOrRefused() {
        assertThat(explain(count(1).map("j", "i").on("cpu:1")).toString()).contains("cpu:1: it demands cpu:1");
        assertThatThrownBy(() -> explain(count(1).map("j", "i").on("cpu:2")))
                .hasMessageContainingAll("PlanTest.java", "cpu:2", "cpu:0, cpu:1");
    }

    @Test
    void aWishThatCannotBeMetIsExplained() {
        try (Millrace wishing = Millrace.builder().device("tpu:0").start()) {
            assertThat(wishing.explain(count(1).write(Sinks.discard()).pipeline())
                            .toString())
                    .contains("the wish for tpu:0 cannot be met");
        }
    }

    @Test
    void refusesARowOverTheBudgetAndRowsThatGoNowhere() {
        assertThatThrownBy(() -> explain(count(1).map("x", "hann(9000)[:, None] * hann(9000) * f32(i)")
                        .as("huge")))
                .hasMessageContainingAll("'huge'", "budget");
        assertThatThrownBy(() -> engine.explain(count(1).pipeline())).hasMessageContaining("nothing reads its rows");
    }

    @Test
    void namesStayTextInEveryFormat() {
        Explanation plan = explain(count(1).as("a\"]<b>\\"));
        assertThat(plan.toJson()).contains("a\\u0022]\\u003cb\\u003e\\u005c");
        assertThat(plan.toDot()).contains("a&#34;]&#60;b&#62;&#92;", "s0 -> s1");
        assertThat(plan.toMermaid()).contains("a#34;]#60;b#62;#92;", "s0 --> s1");
    }
}
