package dev.millrace.operators.files.text;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/**
 * The lines of units that data loggers write under the header. Taken for data, they would turn numbers into text.
 *
 * @param lastLine the line after which the data begins
 */
record CsvUnits(long lastLine, List<List<String>> rows) {
    private static final int MOST_ROWS = 3;

    /** Takes the lines that {@code units} counts, and throws if more seem to follow in a column whose type is open. */
    static CsvUnits find(CsvDialect dialect, CsvHeader header, Options options, Set<String> declared)
            throws IOException {
        int count = options.has("units") ? options.integer("units") : 0;
        if (count < 0 || (count > 0 && header.equals(CsvHeader.NONE))) {
            throw new PipelineException("'units' counts lines under a header, so it cannot be " + count + " here");
        }
        long lastLine = header.line() + count;
        List<CsvDialect.Row> below = dialect.sample().stream()
                .filter(row -> row.line() > header.line() && !row.cells().equals(header.names()))
                .toList();
        List<CsvDialect.Row> units =
                below.stream().takeWhile(row -> row.line() <= lastLine).toList();
        List<CsvDialect.Row> data = without(below.subList(units.size(), below.size()), units);
        for (CsvDialect.Row row : units) {
            refuseData(row, data);
        }
        refuseMore(data, header, declared);
        return new CsvUnits(lastLine, units.stream().map(CsvDialect.Row::cells).toList());
    }

    /** One file of a glob may lack the units, and must not lose a row for it. */
    private static void refuseData(CsvDialect.Row units, List<CsvDialect.Row> data) throws IOException {
        List<Boolean> values = areValues(units);
        if (values.contains(true)
                && (data.isEmpty() || data.stream().map(CsvUnits::areValues).anyMatch(values::equals))) {
            throw new IOException("line " + units.line() + " looks like data, but 'units' would leave it out");
        }
    }

    private static List<Boolean> areValues(CsvDialect.Row row) {
        return row.cells().stream().map(CsvHeader::isValue).toList();
    }

    private static List<CsvDialect.Row> without(List<CsvDialect.Row> rows, List<CsvDialect.Row> repeated) {
        return rows.stream()
                .filter(row ->
                        repeated.stream().noneMatch(first -> first.cells().equals(row.cells())))
                .toList();
    }

    private static void refuseMore(List<CsvDialect.Row> data, CsvHeader header, Set<String> declared)
            throws IOException {
        List<CsvDialect.Row> leading =
                data.stream().takeWhile(CsvHeader::isText).limit(MOST_ROWS).toList();
        List<CsvDialect.Row> others = without(data, leading);
        for (int column = 0; column < header.names().size() && !leading.isEmpty(); column++) {
            String name = header.names().get(column);
            List<String> words = filled(leading, column);
            List<String> values = filled(others, column);
            if (!declared.contains(name)
                    && !words.isEmpty()
                    && !values.isEmpty()
                    && values.stream().allMatch(CsvHeader::isValue)) {
                throw new IOException(
                        "it is ambiguous whether line " + leading.getFirst().line() + " holds units: "
                                + Messages.quote(name) + " has " + Messages.quote(words.getFirst())
                                + " above numbers or times. Set units: "
                                + (leading.getLast().line() - header.line())
                                + " to leave it out, or give the column's type in 'schema' if it is data");
            }
        }
    }

    /** A column's cells, without those that any column of numbers may have. */
    private static List<String> filled(List<CsvDialect.Row> rows, int column) {
        return rows.stream()
                .filter(row -> column < row.cells().size())
                .map(row -> row.cells().get(column))
                .filter(cell -> !isMissingOrInfinite(new Chars().view(cell.toCharArray(), 0, cell.length())))
                .toList();
    }

    private static boolean isMissingOrInfinite(Chars cell) {
        Numbers number = new Numbers();
        return cell.isMissing() || (number.scan(cell, '.') == Numbers.Kind.FLOAT && number.isInfinite());
    }

    /** Logs that were joined end to end repeat them along with the header. */
    boolean include(CsvRows row) {
        return row.line() <= lastLine || (!rows.isEmpty() && rows.contains(row.cells()));
    }
}
