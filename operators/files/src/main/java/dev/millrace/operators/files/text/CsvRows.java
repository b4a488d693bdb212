package dev.millrace.operators.files.text;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A cursor over the records of CSV text, which makes no object for a row or a cell. */
abstract sealed class CsvRows permits QuotedRows, PlainRows {
    static final int LONGEST_ROW = 64 << 20;

    /** Where the current row's cells begin. One character follows each. */
    int start;

    int size;
    /** The line on which the row starts. */
    long line;

    private final String name;
    private final String delimiter;
    private final Chars cell = new Chars();
    private int[] ends = new int[16];

    CsvRows(String name, String delimiter) {
        this.name = name;
        this.delimiter = delimiter;
    }

    abstract boolean next() throws IOException;

    /** Hands over the usual rows that come next, if it can tell them. One whose first cell is the given text is not. */
    void takeUsual(byte[] unusualStart, UsualRows.Taker taker) {}

    abstract boolean isQuoted(int index);

    /** Points a view at what a cell holds. */
    abstract Chars content(int index, Chars view);

    /** Whether a cell had the {@link Spelling} that was expected of it. It is then not blank. */
    boolean isRead(int index) {
        return false;
    }

    /** See {@link UsualValues#value}. The cell must have been read. */
    long value(int index) {
        throw new IllegalStateException("no cell has been read");
    }

    /** The text in which the cells that were read lie. */
    byte[] bytes() {
        return new byte[0];
    }

    void endCell(int end) {
        if (size == ends.length) {
            ends = Arrays.copyOf(ends, 2 * size);
        }
        ends[size++] = end;
    }

    int cellStart(int index) {
        return index == 0 ? start : ends[index - 1] + 1;
    }

    int cellEnd(int index) {
        return ends[index];
    }

    int size() {
        return size;
    }

    long line() {
        return line;
    }

    String place() {
        return name + " line " + line;
    }

    /** A view that is valid until the next call, trimmed unless the cell was quoted. */
    Chars cell(int index) {
        return isQuoted(index) ? content(index, cell) : content(index, cell).trim();
    }

    /** Whether a cell holds some text, which is not empty. */
    boolean is(int index, String text) {
        return text.contentEquals(cell(index));
    }

    List<String> cells() {
        return IntStream.range(0, size)
                .mapToObj(index -> cell(index).toString())
                .toList();
    }

    /** Whether all cells from one on are empty. */
    boolean isBlankFrom(int first) {
        for (int index = first; index < size; index++) {
            if (isRead(index) || cell(index).length > 0) {
                return false;
            }
        }
        return true;
    }

    /** A lone quoted empty cell is how a writer marks a row of missing values, so that is not blank. */
    boolean isBlank() {
        return isBlankFrom(0) && IntStream.range(0, size).filter(this::isQuoted).count() != 1;
    }

    /** The row as the file spells it. */
    String text() {
        return IntStream.range(0, size)
                .mapToObj(index -> {
                    String raw = content(index, cell).toString();
                    return isQuoted(index) ? '"' + raw.replace("\"", "\"\"") + '"' : raw;
                })
                .collect(Collectors.joining(delimiter));
    }
}
