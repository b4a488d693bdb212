package dev.millrace;

import static dev.millrace.Engines.rows;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.batch.BadRow;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

class TextFilesTest {
    @TempDir
    Path folder;

    /** In the text, {@code ~} is a line break. */
    private Source file(String name, String text) throws IOException {
        return Sources.file(Files.writeString(folder.resolve(name), text.replace('~', '\n')));
    }

    private static Flow read(Source source) {
        return Pipeline.named("files").read(source);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "site,v~a b,1.5~\"c,d\",-2000~",
                "\ufeffsite,v\r\na b,1.5\r\n\"c,d\",-2000",
                "site,v\ra b,1.5\r\"c,d\",-2e3\r",
                "site ; v~~a b;1,5~;~c,d; -2.000 ~",
                "site\tv~a b\t1.5~c,d\t-2000~",
                "sep=|~site|v~a b|1.5~c,d|-2000~",
                "Export~March~~site,v~a b,1.5~\"c,d\",\"-2,000\"~",
                "Export,~,~site,v~a b,1.5~ \"c,d\" , -2000~",
                "site,v,~a b,1.5,~site,v,~\"c,d\",-2000,~",
                "# by pump, raw~site,v~a b,1.5~\"c,d\",-2000~"
            })
    void csvAsPeopleSaveItReadsLikeACleanFile(String text) throws IOException {
        Flow flow = read(file("in.csv", text));
        assertThat(flow.schema()).hasToString("{site: string, v: f64}");
        assertThat(rows(flow)).containsExactly("'a b' 1.5", "'c,d' -2000.0");
    }

    @Test
    void aTsvFileWithOtherDelimitersIsSplitOnlyIfItsHeaderIs() throws IOException {
        assertThat(rows(read(file("in.tsv", "site;v~a;1~b;2~")))).containsExactly("'a' 1", "'b' 2");
        assertThat(rows(read(file("in.tsv", "note~a,b~c,d~")))).containsExactly("'a,b'", "'c,d'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        site,v~,°C~a,1.5~b,2~                        | 1
        site,v~-,[m/s]~,Avg~a,1.5~b,2~               | 2
        Log~~site;v~name;1/min~a;1,5~b;2~            | 1
        site,v~,kPa~a,1.5~site,v~,kPa~b,2~           | 1
        """)
    void unitsUnderTheHeaderAreNeverTakenForData(String text, int lines) throws IOException {
        Source log = file("in.csv", text);

        assertThatThrownBy(() -> read(log)).hasMessageContainingAll("holds units", "'v' has", "units: " + lines);
        assertThat(rows(read(log.option("units", lines)))).containsExactly("'a' 1.5", "'b' 2.0");
    }

    @Test
    void dataIsNeverTakenForUnits() throws IOException {
        Source clean = file("in.csv", "site,v~a,1.5~b,2~").option("units", 1);

        assertThatThrownBy(() -> read(clean)).hasMessageContaining("line 2 looks like data");
        assertThat(rows(read(file("in.csv", "n,v~1,kPa~3,2~").option("units", 1))))
                .containsExactly("3 2");
    }

    @Test
    void aFirstRowWithoutNumbersMayBeData() throws IOException {
        assertThat(rows(read(file("in.csv", "v~x~1~2~").column("v", "string")))).containsExactly("'x'", "'1'", "'2'");
        assertThat(rows(read(file("in.csv", "v~x~1~y~")))).hasSize(3);
        assertThat(rows(read(file("in.csv", "site,v~a,NA~b,-inf~c,1~")))).hasSize(3);
    }

    @Test
    void aRowOfTotalsIsBadAndNotData() throws IOException {
        Flow days = read(file("in.csv", "day,v~2026-01-01,1~2026-01-02,2~Total,3~"));

        assertThatThrownBy(() -> rows(days)).hasMessageContainingAll("line 4", "'Total' is not");
        assertThat(rows(read(file("in.csv", "kind,v~part,1~total,3~")))).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        1~2                       | i64
        1~NA                     | f64
        1~007                    | string
        TRUE~false               | bool
        2026-01-01~null          | timestamp
        NA~NA                    | string
        1~-inf                   | f64
        9007199254740993~NA      | i64
        12345678901234567890~1   | string
        192.168.100.200~1.2.3.4  | string
        """)
    void infersFromEveryRow(String cells, String type) throws IOException {
        assertThat(read(file("in.csv", "k,v~k," + cells.replace("~", "~k,")))
                        .schema()
                        .type("v"))
                .hasToString(type);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        in.csv   | a;b~1;1.234~2;5.678     | line 2: '1.234' is ambiguous
        in.csv   | 1,2~3,4                 | header: false
        in.csv   | a,a~1,2                 | 'a' twice
        in.csv   | a,b~1,2~3,"4~5,6        | line 3
        in.jsonl | {"a":1}~{"a":"x"}       | line 2: 'a'
        in.jsonl | {"a":[1]}~{"a":[1,2]}   | changes its shape
        in.jsonl | {"a":[{"b":1}]}         | holds an array of objects
        in.jsonl | [{"a":1}]               | one whole object on each line
        in.txt   | a                       | set 'format'
        """)
    void namesWhatItCannotRead(String name, String text, String message) {
        assertThatThrownBy(() -> read(file(name, text)))
                .isInstanceOf(PipelineException.class)
                .hasMessageContainingAll(name, message);
    }

    @Test
    void innerObjectsGiveColumnsNamedByTheirPath() throws IOException {
        Flow flow =
                read(file("in.jsonl", "{\"n\":1,\"at\":{\"site\":\"a\",\"gps\":{\"lat\":1.5}}}~{\"n\":2,\"at\":{}}~"));
        assertThat(flow.schema().names()).containsExactly("n", "at.site", "at.gps.lat");
        assertThat(rows(flow.map("north", "`at.gps.lat` > 0"))).containsExactly("1 'a' 1.5 true", "2 '' NaN false");
    }

    /** A file is parsed in blocks on all lanes, wherever its first quote lies. */
    @ParameterizedTest
    @ValueSource(ints = {-1, 5, 40_000})
    void aLongFileKeepsItsOrderItsValuesAndItsLineNumbers(int quotedRow) throws IOException {
        Random random = new Random(quotedRow);
        double[] values = IntStream.range(0, 200_000)
                .mapToDouble(_ -> random.nextInt(-9_999_999, 9_999_999) / Math.pow(10, random.nextInt(12)))
                .toArray();
        String lines = IntStream.range(0, values.length)
                .mapToObj(row -> (row == quotedRow ? "\"é\r\n\"" : "é") + ","
                        + (row == 59_000
                                ? "oops"
                                : BigDecimal.valueOf(values[row]).toPlainString()))
                .collect(Collectors.joining("\r\n", "\ufeffname,v\r\n", ""));
        Flow flow = read(file("long.csv", lines).column("v", "f64").fileColumn("file"))
                .filter("file == 'long.csv'")
                .select("v");
        CompletableFuture<List<BadRow>> rejects =
                flow.pipeline().rejects().collectList().toFuture();
        try (Millrace engine = Engines.with(3, 5000)) {
            assertThat(engine.flux(flow, Double.class).collectList().block())
                    .isEqualTo(IntStream.range(0, values.length)
                            .filter(row -> row != 59_000)
                            .mapToObj(row -> values[row])
                            .toList());
        }
        assertThat(rejects.join()).extracting(BadRow::position).containsExactly(quotedRow < 0 ? 59_002L : 59_003L);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 250, 254, 255, 256, 700})
    void aLongQuotedCellKeepsItsLineBreaksWhereverItStarts(int rowsAbove) throws IOException {
        String cell = "x".repeat(2500) + "~".repeat(2500);
        Flow flow =
                read(file("in.csv", "n,s~" + "1,a~".repeat(rowsAbove) + "2,\"" + cell + "\"~" + "3,b~".repeat(600)));

        try (Millrace engine = Millrace.start()) {
            List<String> cells =
                    engine.flux(flow.select("s"), String.class).collectList().block(Engines.PATIENCE);
            assertThat(cells).hasSize(rowsAbove + 601).element(rowsAbove).isEqualTo(cell.replace('~', '\n'));
        }
    }

    @Test
    void findsBytesThatAreNotUtf8FarIntoAFile() throws IOException {
        byte[] latin = ("site\n" + "Bern\n".repeat(9000) + "Zürich\n" + "Bern\n".repeat(9000)).getBytes(ISO_8859_1);
        Source far = Sources.file(Files.write(folder.resolve("in.csv"), latin));

        assertThatThrownBy(() -> read(far)).hasMessageContaining("encoding");
    }

    @Test
    void readsOtherEncodingsOnlyWhenTold() throws IOException {
        Source latin = Sources.file(Files.write(folder.resolve("in.csv"), "site\nZürich\n".getBytes(ISO_8859_1)));
        assertThatThrownBy(() -> read(latin)).hasMessageContaining("encoding");
        assertThat(rows(read(latin.option("encoding", "windows-1252")))).containsExactly("'Zürich'");
    }

    @Test
    void readsTensorsAndTimesByASchema() throws IOException {
        Source source = file("in.csv", "1,2,1500.5,02.07.2026 10:00")
                .option("header", false)
                .option("zone", "Europe/Berlin")
                .column("x", "u8[2]")
                .column("t", "timestamp(ms)")
                .column("local", "timestamp(dd.MM.yyyy HH:mm)");
        assertThat(rows(read(source))).containsExactly("[1, 2] 1970-01-01T00:00:01.500500Z 2026-07-02T08:00:00Z");
    }

    @Test
    void aGlobMatchesColumnsByName() throws IOException {
        file("b.csv", "y,x~4,3.5");
        file("a.csv", "x,y~1,2");
        assertThat(rows(read(Sources.file(folder + "/*.csv").fileColumn("file"))))
                .containsExactly("1.0 2 'a.csv'", "3.5 4 'b.csv'");
    }

    @Test
    void setsBadLinesAsideWithTheirText() throws IOException {
        Flow flow = read(file("in.jsonl", "{\"a\":1}~{\"a\":~{\"a\":300}~{\"a\":null}~{\"a\":2}")
                        .column("a", "u8"))
                .write(Sinks.file(folder.resolve("out.csv")));
        flow.pipeline().rejects(folder.resolve("rejects.jsonl"));
        assertThat(Engines.run(flow).rowsRejected()).isEqualTo(3);
        assertThat(folder.resolve("out.csv")).hasContent("a\n1\n2");
        assertThat(Files.readAllLines(folder.resolve("rejects.jsonl")).get(1))
                .contains("\"step\":\"read\"", "does not fit u8", "in.jsonl line 3", "{\\\"a\\\":300}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"out.csv", "out.tsv.gz", "out.jsonl", "out.jsonl.gz"})
    void whatIsWrittenReadsBack(String name) {
        Flow flow = Engines.count(12)
                .map("x", "[1 / (i - 1), 0 / i]")
                .map("s", "where(i < 6, ' a,\"b\"\\n\\té ', '')")
                .map("t", "timestamp(where(i > 0, i * 1000.0, nan))")
                .map("b", "i > 3")
                .map("h", "f16(i)");
        List<String> expected = rows(flow);
        Engines.run(flow.write(Sinks.file(folder.resolve(name))));
        assertThat(rows(read(Sources.file(folder.resolve(name)).schema(flow.schema()))))
                .isEqualTo(expected);
    }

    @Test
    void aRowOfMissingValuesIsNotLost() {
        Engines.run(Engines.count(2).map("i", "i / i").write(Sinks.file(folder.resolve("out.csv"))));
        assertThat(rows(read(Sources.file(folder.resolve("out.csv"))))).containsExactly("NaN", "1.0");
    }

    @Test
    void textStaysTextInASpreadsheet() {
        Engines.run(Engines.count(1)
                .map("=name", "'@cmd'")
                .map("n", "'-5'")
                .write(Sinks.file(folder.resolve("out.csv")))
                .write(Sinks.file(folder.resolve("raw.csv")).option("raw", true)));
        assertThat(folder.resolve("out.csv")).hasContent("i,'=name,n\n0,'@cmd,-5");
        assertThat(folder.resolve("raw.csv")).hasContent("i,=name,n\n0,@cmd,-5");
    }

    @Test
    void aRunThatMayNotEndAddsToItsOutput() {
        Path out = folder.resolve("out.csv");
        Flow open = read(Sources.from(Flux.just(1, 2), Integer.class)).write(Sinks.file(out));
        Engines.run(open);
        Engines.run(open);
        assertThat(out).hasContent("x\n1\n2\n1\n2");
        assertThatThrownBy(() -> Engines.run(
                        read(Sources.from(Flux.just(1), Integer.class).column("y", "i32"))
                                .write(Sinks.file(out))))
                .hasMessageContaining("other columns");
        Engines.run(read(Sources.from(Flux.just(3), Integer.class).finite()).write(Sinks.file(out)));
        assertThat(out).hasContent("x\n3");
    }

    @Test
    void aFailedRunReplacesNoOutput() throws IOException {
        Path out = Files.writeString(folder.resolve("out.csv"), "old");
        Flow flow = Engines.count(100)
                .write(Sinks.file(out))
                .throttle(2000)
                .map("q", "1 // (i - 99)")
                .write(Sinks.file(folder.resolve("other.csv")));
        assertThatThrownBy(() -> Engines.run(flow)).isInstanceOf(RunException.class);
        assertThat(folder.toFile().list()).containsExactly("out.csv");
        assertThat(out).hasContent("old");
    }

    @Test
    void neverWritesOverAnInputByAnotherName() throws IOException {
        Flow flow = read(file("in.csv", "a~1"))
                .write(Sinks.file(Files.createSymbolicLink(folder.resolve("link.csv"), folder.resolve("in.csv"))));
        assertThatThrownBy(() -> Engines.run(flow))
                .isInstanceOf(PipelineException.class)
                .hasMessageContaining("own inputs");
    }
}
