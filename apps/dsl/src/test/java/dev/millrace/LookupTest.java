package dev.millrace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.error.PipelineException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;

class LookupTest {
    record Square(int i, long square) {}

    record Named(String text, int number) {}

    @TempDir
    Path folder;

    private Lookup table(String text) throws IOException {
        return Lookup.in(Sources.file(Files.writeString(folder.resolve("table.csv"), text)));
    }

    @Test
    void findsEveryKeyOfALargeTable() {
        List<Square> squares = IntStream.range(0, 5000)
                .mapToObj(i -> new Square(i, (long) i * i))
                .toList();
        assertThat(Engines.rows(Engines.count(5001)
                        .lookup(Lookup.in(squares, Square.class).by("i").fill(-1))
                        .filter("square != i * i")))
                .containsExactly("5000 -1");
    }

    /** Short strings are hashed and compared by the word, so these differ in one byte or in their length alone. */
    @Test
    void tellsAlikeStringsApartAroundEachWordBoundary() {
        List<String> texts = IntStream.range(0, 20)
                .boxed()
                .flatMap(length -> IntStream.rangeClosed(0, length)
                        .mapToObj(at -> ("\0".repeat(at) + "a" + "\0".repeat(length)).substring(0, length)))
                .toList();
        List<Named> table = IntStream.range(0, texts.size())
                .mapToObj(i -> new Named(texts.get(i), i))
                .toList();
        Flow rows = Pipeline.named("test")
                .read(Sources.from(Flux.fromIterable(table).repeat(4), Named.class));
        assertThat(Engines.rows(rows.lookup(Lookup.in(table, Named.class).by("text"))
                        .rolling(Rolling.all().by("text").compute("seen", "count()"))
                        .filter("number == number_right and seen == 5")))
                .hasSameSizeAs(table);
    }

    @Test
    void theTableMayHaveItsOwnNamesForTheKeys() throws IOException {
        Lookup table = table("id,i\n1,10\n0,20\n").by("i");
        Flow found = Engines.count(2).lookup(table.tableBy("id"));
        assertThat(found.schema().names()).containsExactly("i", "i_right");
        assertThat(Engines.rows(found)).containsExactly("0 20", "1 10");
        assertThatThrownBy(() -> Engines.count(2).lookup(table.tableBy("key")))
                .hasMessageContainingAll("no column 'key'", "table_by");
        assertThatThrownBy(() -> Engines.count(2).lookup(table.tableBy("id", "i")))
                .hasMessageContaining("as many columns");
    }

    @Test
    void anUnmatchedRowIsBadUnlessItIsFilled() throws IOException {
        Lookup table = table("i,name,limit,n\n2,b,0.5,7\n0,a,1.5,8\n").by("i");
        assertThatThrownBy(() -> Engines.rows(Engines.count(3).lookup(table)))
                .hasMessageContainingAll("not in", "table.csv", "i = 1");
        assertThat(Engines.rows(Engines.count(3).lookup(table.fill("n", 0).fill("name", "none"))))
                .containsExactly("0 'a' 1.5 8", "1 'none' NaN 0", "2 'b' 0.5 7");
        assertThatThrownBy(() -> Engines.rows(Engines.count(3).lookup(table.fill("limit", 1))))
                .hasMessageContaining("cannot be missing");
    }

    @Test
    void keysThatLookLikeNumbersStayTextAndClashesAreRenamed() throws IOException {
        Flow rows = Engines.count(2).map("code", "'12' if i == 0 else '7'").map("odd", "i == 1");
        assertThat(Engines.rows(rows.lookup(table("code,odd,i\n7,true,70\n12,true,0\n12,false,120\n")
                                .by("code", "odd"))
                        .select("i_right")))
                .containsExactly("120", "70");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            i,v/1,2/3,4/1,5 | rows 1 and 3 both have i = 1
            k,v/1,2         | has no column 'i'
            i,v/a,2         | is i64 on the left, but string on the right
            i,v/1,2/3,4,5,6 | line 3
            """)
    void aFaultyTableIsRefusedBeforeTheRun(String lines, String message) throws IOException {
        Lookup table = table(lines.replace('/', '\n')).by("i");
        assertThatThrownBy(() -> Engines.count(1).lookup(table))
                .isInstanceOf(PipelineException.class)
                .hasMessageContainingAll("LookupTest.java", message);
    }

    @Test
    void theTableCannotBeWrittenOver() throws IOException {
        Flow flow = Engines.count(1).lookup(table("i,v\n0,1\n").by("i")).write(Sinks.file(folder.resolve("table.csv")));
        assertThatThrownBy(() -> Engines.run(flow))
                .isInstanceOf(PipelineException.class)
                .hasMessageContaining("table.csv");
    }
}
