package dev.millrace.operators.files.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.io.Input;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One CSV input: how it is written, and which of its cells belong to which column. */
final class CsvFile {
    final Input input;
    final CsvDialect dialect;

    /** For each column, in the file's order, the positions of its cells. */
    final SequencedMap<String, int[]> cells = new LinkedHashMap<>();

    private final CsvHeader header;
    private final CsvUnits units;
    private final int width;
    /** A row of one cell, or of numbers, that equals the header is data. */
    private final boolean mayRepeatHeader;

    CsvFile(Input input, Options options, String fallbackDelimiter, SequencedMap<String, TextColumn> declared)
            throws IOException {
        this.input = input;
        boolean hasHeader = options.flag("header", true);
        CsvDialect sampled = CsvDialect.detect(
                input,
                options,
                fallbackDelimiter,
                hasHeader && !declared.isEmpty() ? declared.sequencedKeySet().getFirst() : "");
        dialect = sampled.withoutSample();
        header = hasHeader
                ? CsvHeader.find(sampled, options.has("header") || options.has("skip"), options.has("skip"))
                : CsvHeader.NONE;
        units = CsvUnits.find(sampled, header, options, declared.keySet());
        if (hasHeader) {
            nameCells(declared);
        } else {
            int next = 0;
            for (TextColumn column : declared.values()) {
                if (column.type().size() > CsvRows.LONGEST_ROW - next) {
                    throw new IOException("a row has at most " + Messages.count(CsvRows.LONGEST_ROW, "cell"));
                }
                cells.put(
                        column.name(),
                        IntStream.range(next, next + column.type().size()).toArray());
                next += column.type().size();
            }
        }
        width = cells.values().stream().mapToInt(positions -> positions.length).sum();
        mayRepeatHeader = header.names().size() > 1 && !header.names().stream().allMatch(CsvHeader::isValue);
    }

    /** A tensor that the schema declares takes the cells {@code x_0}, {@code x_1} and so on, as it is written. */
    private void nameCells(Map<String, TextColumn> declared) throws IOException {
        Map<String, Integer> positions = new HashMap<>();
        header.names().forEach(name -> positions.put(name, positions.size()));
        TreeMap<Integer, Map.Entry<String, int[]>> byFirstCell = new TreeMap<>();
        for (TextColumn column : declared.values()) {
            int[] own = new int[Math.min(column.type().size(), positions.size() + 1)];
            for (int i = 0; i < own.length; i++) {
                String name = column.type().isScalar() ? column.name() : column.name() + "_" + i;
                Integer position = positions.remove(name);
                if (position == null) {
                    throw new IOException("its header lacks a column of the schema: "
                            + Messages.unknown("column", name, header.names()).getMessage());
                }
                own[i] = position;
            }
            byFirstCell.put(own[0], Map.entry(column.name(), own));
        }
        positions.forEach((name, position) -> byFirstCell.put(position, Map.entry(name, new int[] {position})));
        byFirstCell.values().forEach(column -> cells.put(column.getKey(), column.getValue()));
    }

    /** The spelling of each cell, from that of its column. */
    Spelling[] spellings(Function<String, Spelling> ofColumn) {
        Spelling[] spellings = new Spelling[width];
        cells.forEach((name, own) -> {
            Spelling spelling = ofColumn.apply(name);
            IntStream.of(own).forEach(cell -> spellings[cell] = spelling);
        });
        return spellings;
    }

    /** Blocks are read ahead, which a producer that is still writing cannot be asked to wait for. */
    boolean isCuttable() {
        return input.isRepeatable() && dialect.isCuttable();
    }

    /** Takes rows of data, in runs where those are usual. */
    interface Reader extends UsualRows.Taker {
        /** Says whether it wants more. */
        boolean read(CsvRows row);

        /** Hears of a row that is not data. */
        default void skip(String kind) {}
    }

    /** Hands over each row of data until the reader declines more. */
    void scan(Spelling[] spellings, Reader reader) throws IOException {
        try (InputStream bytes = input.open(() -> {})) {
            LineBlocks blocks = dialect.blocks(bytes, Integer.MAX_VALUE);
            for (LineBlocks.Block block = isCuttable() ? blocks.next() : null; block != null; block = blocks.next()) {
                blocks.reach(block);
                if (!forEachRow(dialect.rows(input.name(), block, spellings), reader)) {
                    return;
                }
            }
            forEachRow(dialect.rows(input.name(), blocks.rest(), blocks.linesAbove()), reader);
        }
    }

    /** Says whether the reader took all rows. */
    boolean forEachRow(CsvRows rows, Reader reader) throws IOException {
        byte[] headerStart = mayRepeatHeader ? header.names().getFirst().getBytes(UTF_8) : new byte[0];
        while (rows.next()) {
            if (rows.isBlank()) {
                reader.skip("blank rows skipped");
            } else if (rows.line() < header.line()) {
                reader.skip("title rows skipped");
            } else if (rows.line() > header.line() && !readBelowHeader(rows, reader)) {
                return false;
            }
            if (rows.line() >= units.lastLine()) {
                rows.takeUsual(headerStart, reader);
            }
        }
        return true;
    }

    /** Says whether the reader wants more. */
    private boolean readBelowHeader(CsvRows row, Reader reader) {
        if (repeatsHeader(row)) {
            reader.skip("repeated headers skipped");
        } else if (units.include(row)) {
            reader.skip("rows of units skipped");
        } else {
            return reader.read(row);
        }
        return true;
    }

    private boolean repeatsHeader(CsvRows rows) {
        return mayRepeatHeader
                && rows.is(0, header.names().getFirst())
                && rows.size() >= width
                && rows.isBlankFrom(width)
                && rows.cells().subList(0, width).equals(header.names());
    }

    /** Says what is wrong with a row's number of cells, or gives null. */
    @Nullable
    String checkWidth(CsvRows rows) {
        return rows.size() >= width && rows.isBlankFrom(width)
                ? null
                : "the row " + Messages.quote(rows.text()) + " has " + Messages.count(rows.size(), "cell") + " where "
                        + width + " are expected";
    }
}
