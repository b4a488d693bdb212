package dev.millrace.operators.files.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.io.Input;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.nio.charset.MalformedInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How one CSV input is encoded and delimited, and the rows at its start. */
record CsvDialect(Charset charset, int skippedLines, String delimiter, boolean padded, List<Row> sample) {
    /** A row that is not blank. */
    record Row(long line, List<String> cells, boolean afterBlank) {}

    private static final int SAMPLE_LINES = 200;
    private static final int SAMPLE_CHARS = 1 << 20;

    /** On a tie the earlier wins, as commas also turn up inside numbers and text. */
    private static final List<String> DELIMITERS = List.of("\t", ";", ",", "|");

    private static final Pattern SPREADSHEET_HINT = Pattern.compile("\"?sep=(.)\"?\\R");

    /** From a pipe, only the lines up to the first with {@code awaited} in it are looked at, as more may never come. */
    static CsvDialect detect(Input input, Options options, String fallback, String awaited) throws IOException {
        Charset charset = charset(options);
        int skip = options.has("skip") ? options.integer("skip") : 0;
        String head;
        try (InputStream bytes = input.peek()) {
            head = head(decode(bytes, charset, skip), input.isRepeatable() ? null : awaited);
        }
        if (head.indexOf('\0') >= 0) {
            throw new MalformedInputException(1);
        }
        Matcher hint = SPREADSHEET_HINT.matcher(head);
        boolean hinted = hint.lookingAt();
        List<String> candidates = hinted && !options.has("delimiter")
                ? List.of(requireNonNull(hint.group(1)))
                : candidates(options, fallback, head);
        Function<String, CsvDialect> with = delimiter ->
                parse(charset, skip + (hinted ? 1 : 0), delimiter, hinted ? head.substring(hint.end()) : head);
        CsvDialect best = with.apply(candidates.size() == 1 ? candidates.getFirst() : fallback);
        long mostRows = 0;
        for (String candidate : candidates) {
            CsvDialect dialect = with.apply(candidate);
            long rows = dialect.rowsOfUsualWidth();
            if (dialect.usualWidth() > 1 && rows > mostRows) {
                best = dialect;
                mostRows = rows;
            }
        }
        return best;
    }

    /** A file whose name says tabs is taken at its word, unless it has none and its first line has another delimiter. */
    private static List<String> candidates(Options options, String fallback, String head) {
        if (options.has("delimiter")) {
            return List.of(delimiter(options));
        }
        String firstLine = head.lines().findFirst().orElse("");
        boolean isTabbed = fallback.equals("\t")
                && (head.contains("\t") || DELIMITERS.stream().noneMatch(firstLine::contains));
        return isTabbed ? List.of(fallback) : DELIMITERS;
    }

    static String delimiter(Options options) {
        String given = options.text("delimiter");
        String delimiter = given.equals("\\t") || given.equals("tab") ? "\t" : given;
        if (delimiter.length() != 1 || "\"\r\n".contains(delimiter)) {
            throw new PipelineException("'delimiter' must be one character other than a quote or a line break, not "
                    + Messages.quote(given));
        }
        return delimiter;
    }

    private static Charset charset(Options options) {
        try {
            return Charset.forName(options.text("encoding", "UTF-8"));
        } catch (IllegalArgumentException _) {
            throw new PipelineException(Messages.quote(options.text("encoding"))
                    + " is not an encoding such as UTF-8, UTF-16 or windows-1252");
        }
    }

    private static BufferedReader decode(InputStream bytes, Charset charset, int skip) throws IOException {
        BufferedReader text = new BufferedReader(new InputStreamReader(bytes, charset.newDecoder()));
        text.mark(1);
        if (text.read() != '\ufeff') {
            text.reset();
        }
        for (int line = 0; line < skip && text.readLine() != null; ) {
            line++;
        }
        return text;
    }

    private static String head(BufferedReader text, @Nullable String awaited) throws IOException {
        StringBuilder head = new StringBuilder();
        int lines = 0;
        int lineStart = 0;
        for (int c = text.read(); c >= 0; c = text.read()) {
            head.append((char) c);
            if (head.length() > CsvRows.LONGEST_ROW) {
                throw new IOException("a row has at most " + Messages.count(CsvRows.LONGEST_ROW, "character"));
            }
            if ((c == '\n' || c == '\r') && !head.substring(lineStart).isBlank()) {
                if (++lines == SAMPLE_LINES
                        || (lines > 2 && head.length() > SAMPLE_CHARS)
                        || (awaited != null && head.indexOf(awaited, lineStart) >= 0)) {
                    break;
                }
                lineStart = head.length();
            }
        }
        return head.toString();
    }

    private static CsvDialect parse(Charset charset, int skippedLines, String delimiter, String head) {
        boolean padded = !delimiter.isBlank()
                && (head.contains(delimiter + " \"")
                        || head.contains("\" " + delimiter)
                        || head.contains("\n \"")
                        || head.contains("\" \n")
                        || head.contains("\" \r"));
        CsvRows rows = new QuotedRows("", new StringReader(head), skippedLines, delimiter, padded);
        List<Row> sample = new ArrayList<>();
        try {
            for (boolean afterBlank = false; rows.next(); afterBlank = rows.isBlank()) {
                if (!rows.isBlank()) {
                    sample.add(new Row(rows.line(), rows.cells(), afterBlank));
                }
            }
        } catch (IOException _) {
            // The sample ends inside a quoted cell, or this is not the delimiter. The rows so far tell which.
        }
        return new CsvDialect(charset, skippedLines, delimiter, padded, sample);
    }

    /**
     * The most common number of cells in a row, and the greater on a tie. Rows of one cell above the first with more
     * do not count where they could be a title, which has no values in it.
     */
    int usualWidth() {
        List<Row> table = sample.stream()
                .dropWhile(row -> row.cells().size() == 1
                        && !CsvHeader.isValue(row.cells().getFirst()))
                .toList();
        Map<Integer, Long> counts = (table.size() < 2 ? sample : table)
                .stream().collect(Collectors.groupingBy(row -> row.cells().size(), Collectors.counting()));
        return counts.entrySet().stream()
                .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .orElse(0);
    }

    private long rowsOfUsualWidth() {
        int width = usualWidth();
        return sample.stream().filter(row -> row.cells().size() == width).count();
    }

    /** The same without the sample, which a large glob could not keep for every file. */
    CsvDialect withoutSample() {
        return new CsvDialect(charset, skippedLines, delimiter, padded, List.of());
    }

    /** Whether the text can be cut into blocks by its bytes alone. */
    boolean isCuttable() {
        return charset.equals(UTF_8) && skippedLines == 0 && delimiter.charAt(0) < 0x80;
    }

    /** The rows of all the text that is left after some lines were cut off in blocks. */
    CsvRows rows(String name, InputStream bytes, long linesCut) throws IOException {
        Reader text = linesCut == 0
                ? decode(bytes, charset, skippedLines)
                : new InputStreamReader(bytes, charset.newDecoder());
        return new QuotedRows(name, text, skippedLines + linesCut, delimiter, padded);
    }

    CsvRows rows(String name, LineBlocks.Block block, Spelling[] spellings) throws IOException {
        return new PlainRows(name, block.checked(), delimiter, spellings);
    }

    LineBlocks blocks(InputStream bytes, int mostLines) {
        return new LineBlocks(bytes, new CsvQuotes(delimiter.charAt(0)), mostLines);
    }
}
