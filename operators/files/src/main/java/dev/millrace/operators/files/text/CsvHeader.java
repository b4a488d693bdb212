package dev.millrace.operators.files.text;

import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.error.Messages;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The row that names a CSV file's columns. Anything above it is a title. */
record CsvHeader(long line, List<String> names) {
    /** For a file that has no header. */
    static final CsvHeader NONE = new CsvHeader(0, List.of());

    /** With {@code trusted}, the user has said that there is a header or where it is. */
    static CsvHeader find(CsvDialect dialect, boolean trusted, boolean atFirstRow) throws IOException {
        List<CsvDialect.Row> rows = dialect.sample();
        if (rows.isEmpty()) {
            throw new IOException("it has no header row that can be read; is it empty, or is a quote never closed?");
        }
        int width = dialect.usualWidth();
        int at = 0;
        while (!atFirstRow && at + 1 < rows.size() && isTitle(rows, at, width)) {
            at++;
        }
        CsvDialect.Row header = rows.get(at);
        boolean looksLikeData =
                at > 0 ? !isText(header) : header.cells().stream().allMatch(cell -> cell.isEmpty() || isValue(cell));
        if (looksLikeData && !trusted) {
            throw new IOException(
                    at == 0
                            ? "line " + header.line()
                                    + " holds values, not column names; set header: false and give a schema, or header: true if these are the names"
                            : "it is ambiguous which row is the header: line "
                                    + rows.getFirst().line() + " has "
                                    + Messages.count(rows.getFirst().cells().size(), "cell") + " and line "
                                    + header.line() + " has " + header.cells().size()
                                    + " with values among them; set 'skip' to the number of lines above the header, or set 'delimiter'");
        }
        return new CsvHeader(header.line(), names(header, rows.subList(at + 1, rows.size())));
    }

    private static boolean isTitle(List<CsvDialect.Row> rows, int at, int width) {
        CsvDialect.Row row = rows.get(at);
        CsvDialect.Row next = rows.get(at + 1);
        boolean namesFollow = rows.stream()
                .skip(at + 1L)
                .filter(later -> later.cells().size() == width && filled(later) >= filled(next))
                .findFirst()
                .filter(CsvHeader::isText)
                .isPresent();
        if (row.cells().size() != width) {
            // A first row with more cells than the rest is a header over short rows, unless names follow it.
            return row.cells().size() < width
                    ? filled(row) < width - (next.cells().getLast().isEmpty() ? 1 : 0)
                    : namesFollow && (width > 1 || next.afterBlank());
        }
        boolean valuesFollow = rows.stream().skip(at + 2L).anyMatch(later -> !isText(later));
        boolean padded = row.cells().getLast().isEmpty()
                && rows.stream()
                        .skip(at + 1L)
                        .takeWhile(later -> isText(later) || filled(later) <= 2)
                        .anyMatch(later -> isText(later) && filled(later) > filled(row));
        return padded
                || (isText(next)
                        && valuesFollow
                        && (next.afterBlank() || row.cells().getFirst().startsWith("#")));
    }

    /** Columns without a name get one, except those at the end that hold nothing. */
    private static List<String> names(CsvDialect.Row header, List<CsvDialect.Row> below) throws IOException {
        List<String> names =
                new ArrayList<>(header.cells().stream().map(String::strip).toList());
        while (names.size() > 1
                && names.getLast().isEmpty()
                && below.stream()
                        .allMatch(row -> row.cells().size() < names.size()
                                || row.cells().get(names.size() - 1).isEmpty())) {
            names.removeLast();
        }
        Set<String> seen = new HashSet<>();
        for (int i = 0; i < names.size(); i++) {
            names.set(i, names.get(i).isEmpty() ? "column_" + (i + 1) : names.get(i));
            if (!seen.add(names.get(i))) {
                throw new IOException("line " + header.line() + " names the column " + Messages.quote(names.get(i))
                        + " twice; rename one, or set header: false with skip and a schema");
            }
        }
        return names;
    }

    private static long filled(CsvDialect.Row row) {
        return row.cells().stream().filter(cell -> !cell.isEmpty()).count();
    }

    static boolean isText(CsvDialect.Row row) {
        return row.cells().stream().noneMatch(CsvHeader::isValue);
    }

    static boolean isValue(String cell) {
        return (cell.matches("[-+]?[\\d.,]++(?:[eE][-+]?\\d++)?")
                        && cell.chars().anyMatch(Character::isDigit))
                || Timestamps.parse(cell, ZoneOffset.UTC) != Timestamps.MISSING;
    }
}
