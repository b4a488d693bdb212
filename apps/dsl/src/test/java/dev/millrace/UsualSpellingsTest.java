package dev.millrace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The quick way through usual spellings must give what the general readers give: rows, types, rejects and errors. */
class UsualSpellingsTest {
    private static final List<String> ODD_CELLS = List.of(
            "",
            "NA",
            "007",
            "-0",
            "+1",
            "1.",
            ".5",
            "1e",
            "-",
            "-.5",
            "-0.0",
            "00.5",
            "-01.5",
            "1.5e3",
            "1.5.5",
            "1.5x",
            "x.5",
            "1-5",
            "--1.5",
            "a\tb",
            "2026-01-01_10:00:00",
            "2026-01-01T10:00:00.Z",
            "1e400",
            "3e38",
            "4e38",
            "1,234",
            "1.234",
            "1,5",
            " 1",
            "1 ",
            "\"1\"",
            "\"a,b\"",
            "\"a\"\"b\"",
            "\"\"",
            "\" a\"",
            "TRUE",
            "true1",
            "9223372036854775807",
            "9223372036854775808",
            "-9223372036854775808",
            "99999999999999999999",
            "2026-02-30T00:00:00Z",
            "2026-01-01T24:00:00Z",
            "2026-01-01T10:60:00",
            "2026-01-01",
            "2026-01-01 10:00",
            "2026-01-01T10:00:00+01:00",
            "2026-01-01T10:00:00.1234567891Z",
            "2263-01-01T00:00:00Z",
            "c0",
            "c1",
            "null",
            "[1]",
            "a\\b",
            "5\" pipe",
            "\"a\nb\"");
    private static final List<String> KINDS =
            List.of("i64", "u8", "f64", "f32", "bool", "timestamp", "timestamp(s)", "string");

    @TempDir
    Path folder;

    private static String usual(String kind, Random random) {
        return switch (kind) {
            case "i64", "timestamp(s)" -> Long.toString(random.nextLong() >> random.nextInt(Long.SIZE));
            case "u8" -> Integer.toString(random.nextInt(260));
            case "f64" -> Double.toString(random.nextGaussian() * Math.pow(10, random.nextInt(-5, 9)));
            case "f32" ->
                BigDecimal.valueOf(random.nextInt() >> random.nextInt(4, Integer.SIZE), random.nextInt(7))
                        .toPlainString();
            case "bool" -> Boolean.toString(random.nextBoolean());
            case "timestamp" ->
                Instant.ofEpochSecond(
                                random.nextLong(-1L << 32, 1L << 32) >> random.nextInt(20),
                                1000L * random.nextInt(3) * random.nextInt(1000))
                        .toString();
            default -> "key-" + random.nextInt(1000);
        };
    }

    private static List<List<String>> table(List<String> kinds, Random random, UnaryOperator<String> quoting) {
        double odd = random.nextBoolean() ? 0.002 : 0.05;
        return Stream.generate(() -> kinds.stream()
                        .map(kind -> random.nextDouble() < odd
                                ? ODD_CELLS.get(random.nextInt(ODD_CELLS.size()))
                                : kind.equals("string") || kind.equals("timestamp")
                                        ? quoting.apply(usual(kind, random))
                                        : usual(kind, random))
                        .toList())
                .limit(100)
                .toList();
    }

    private static List<String> kinds(Random random) {
        return random.ints(random.nextInt(1, 5), 0, KINDS.size())
                .mapToObj(KINDS::get)
                .toList();
    }

    private List<String> outcome(String name, String text, List<String> declared, UnaryOperator<Source> options)
            throws IOException {
        Source source = options.apply(Sources.file(Files.writeString(folder.resolve(name), text)));
        for (int column = 0; column < declared.size(); column++) {
            source = source.column("c" + column, declared.get(column));
        }
        List<String> seen = new CopyOnWriteArrayList<>();
        try (Millrace engine = Engines.with(2, 64)) {
            Flow flow = Pipeline.named("usual").read(source);
            flow.pipeline()
                    .rejects()
                    .subscribe(bad -> seen.add(bad.place() + (name.endsWith("csv") ? bad.reason() : "")), _ -> {});
            seen.addAll(Engines.rows(engine, flow));
            seen.add(flow.schema().toString());
        } catch (PipelineException | RunException problem) {
            return List.of(name.endsWith("csv") ? problem.getMessage().replaceAll("Test.java:\\d+", "") : "refused");
        }
        return seen;
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("trials", 100));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void csvReadsAsItDoesInAnEncodingThatHasNoQuickWay(int seed) throws IOException {
        Random random = new Random(seed);
        List<String> kinds = kinds(random);
        String delimiter = List.of(",", ";", "\t").get(random.nextInt(3));
        String quote = random.nextInt(4) == 0 ? "\"" : "";
        String text = Stream.concat(
                        Stream.of(IntStream.range(0, kinds.size())
                                .mapToObj(i -> "c" + i)
                                .toList()),
                        table(kinds, random, cell -> quote + cell + quote).stream())
                .map(cells -> String.join(delimiter, cells))
                .collect(Collectors.joining(random.nextBoolean() ? "\n" : "\r\n"));
        String marked = delimiter.equals(";") && random.nextBoolean() ? text.replace('.', ',') : text;
        List<String> declared = random.nextBoolean() ? kinds : List.of();
        assertThat(outcome("in.csv", marked, declared, source -> source))
                .isEqualTo(outcome("in.csv", marked, declared, source -> source.option("encoding", "ISO-8859-1")));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void jsonLinesReadAsTheyDoWhenIndented(int seed) throws IOException {
        Random random = new Random(seed);
        List<String> kinds = kinds(random);
        String space = random.nextBoolean() ? " " : "";
        List<String> lines = table(kinds, random, cell -> '"' + cell + '"').stream()
                .map(cells -> IntStream.range(0, cells.size())
                        .mapToObj(i -> "\"c" + i + "\":" + space + cells.get(i).replace("\n", ""))
                        .collect(Collectors.joining("," + space, "{", "}\n")))
                .toList();
        List<String> declared = random.nextBoolean() ? kinds : List.of();
        assertThat(outcome("in.jsonl", String.join("", lines), declared, source -> source))
                .isEqualTo(outcome("in.jsonl", " " + String.join(" ", lines), declared, source -> source));
    }

    @Test
    void longDecimalsRoundAsTheJdkRoundsThem() throws IOException {
        Random random = new Random(1);
        List<String> cells = Stream.generate(() -> {
                    double value = random.nextDouble() * Math.pow(10, random.nextInt(17));
                    BigDecimal tie = new BigDecimal(value).add(new BigDecimal(Math.ulp(value) / 2));
                    return tie.round(new MathContext(random.nextInt(15, 21))).toPlainString();
                })
                .limit(50_000)
                .toList();
        Path file = Files.writeString(folder.resolve("in.csv"), "x\n" + String.join("\n", cells));
        try (Millrace engine = Millrace.start()) {
            assertThat(engine.flux(
                                    Pipeline.named("ties")
                                            .read(Sources.file(file).column("x", "f64")),
                                    Double.class)
                            .toIterable())
                    .containsExactlyElementsOf(
                            cells.stream().map(Double::valueOf).toList());
        }
    }

    @Test
    void aRowThatEqualsAHeaderOfNumbersIsData() throws IOException {
        Path file = Files.writeString(folder.resolve("in.csv"), "0,1\n5,6\n0,1\n");
        assertThat(Engines.rows(
                        Pipeline.named("numbered").read(Sources.file(file).option("header", true))))
                .containsExactly("5 6", "0 1");
    }
}
