package dev.millrace;

import static dev.millrace.Engines.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.error.PipelineException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DoubtfulTextTest {
    @TempDir
    Path folder;

    /** The columns {@code a} and {@code b} both have the cells, which spaces separate. An underscore is a space in a cell. */
    private Source file(String cells) throws IOException {
        return Sources.file(Files.writeString(
                folder.resolve("in.csv"),
                "n|a|b\n" + cells.replaceAll("(\\S+) ?", "1|$1|$1\n").replace('_', ' ')));
    }

    private static Flow read(Source source) {
        return Pipeline.named("doubts").read(source);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "9 10 ERR",
                "---- 9.5 10.5",
                "1.5 (2.5)",
                "$9 $1,200",
                "9% 10%",
                "31/12/2025 01/01/2026",
                "9-Jan-26 10-Jan-26",
                "2026/1/9 2026/1/10",
                "9_Jan_2026 10_Jan_2026",
                "January_9,_2026 January_10,_2026",
                "2026-01-01 unknown"
            })
    void textThatLooksLikeValuesIsNotOrderedUnlessDeclared(String cells) throws IOException {
        Source source = file(cells);
        int count = cells.split(" ", -1).length;

        assertThatThrownBy(() -> rows(read(source).filter("a >= b")))
                .isInstanceOf(PipelineException.class)
                .hasMessageContainingAll("filter", "ambiguous how to order", "schema");
        assertThat(rows(read(source).filter("a == b"))).hasSize(count);
        assertThat(rows(read(source.column("a", "string").column("b", "string")).filter("a >= b")))
                .hasSize(count);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"pump fan 7", "02134 00501", "09:30 10:00", "2026-01 2026-02", "A1 B2", "1-abc-22 2-abc-33"})
    void otherTextIsOrdered(String cells) throws IOException {
        assertThat(rows(read(file(cells)).filter("a <= b"))).hasSameSizeAs(cells.split(" ", -1));
    }

    @Test
    void strayWordsCountHoweverFarDown() throws IOException {
        Flow flow = read(file("1.5 ".repeat(5000) + "ERR ".repeat(20))).map("most", "maximum(a, 'x')");

        assertThatThrownBy(() -> rows(flow)).hasMessageContainingAll("'a'", "'1.5'");
    }

    @Test
    void numbersInQuotesAreOrderedOnceTheirTypeIsGiven() throws IOException {
        Source ticks =
                Sources.file(Files.writeString(folder.resolve("in.jsonl"), "{\"bid\": \"9.5\", \"ask\": \"10.25\"}\n"));

        assertThatThrownBy(() -> rows(read(ticks).filter("bid < ask"))).hasMessageContainingAll("'bid'", "'9.5'");
        assertThat(rows(read(ticks.column("bid", "f64").column("ask", "f64")).filter("bid < ask")))
                .containsExactly("9.5 10.25");
    }

    @Test
    void theDoubtPassesThroughWindowsJoinsAndTables() throws IOException {
        Source source = file("9 10 ERR");
        Flow timed = read(source).map("at", "timestamp(n)").time("at");
        Flow bars = timed.window(Windows.tumble(Duration.ofSeconds(1))
                .compute("open", "first(a)")
                .compute("close", "last(a)")
                .compute("rows", "count(a)"));
        assertThat(rows(bars.filter("rows > 1 and open != close"))).hasSize(1);
        assertThatThrownBy(() -> rows(bars.filter("close > open"))).hasMessageContaining("how to order 'a'");

        Flow left = read(source).map("at", "timestamp(n)").time("at");
        Flow pairs =
                left.select("n").join(left, Join.asOf(Duration.ofSeconds(1)).by("n"));
        Flow twins = pairs.join(left, Join.asOf(Duration.ofSeconds(1)).by("n"));
        assertThatThrownBy(() -> rows(twins.filter("b_right > '5'"))).hasMessageContaining("how to order 'b'");

        Path table = Files.writeString(folder.resolve("table.csv"), "i,since\n0,31/12/2025\n");
        Flow looked = Engines.count(1).lookup(Lookup.in(Sources.file(table)).by("i"));
        assertThatThrownBy(() -> rows(looked.filter("since < '01/01/2026'")))
                .hasMessageContaining("how to order 'since'");
    }

    @Test
    void theDoubtFollowsTheValueAndNotTheName() throws IOException {
        Source source = file("9 10 ERR");
        Flow renamed =
                read(source).map("c", "a if n > 0 else ''").select("c").limit(9).filter("c < '5'");
        Flow replaced = read(source).map("a", "'bad' if a == 'ERR' else 'good'").filter("a < 'c'");

        assertThatThrownBy(() -> rows(renamed)).hasMessageContaining("how to order 'a'");
        assertThat(rows(replaced)).hasSize(1);
    }
}
