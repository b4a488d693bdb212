package dev.millrace.operators.files.text;

import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A cursor over the records of CSV text, which makes no object for a row or a cell. */
abstract sealed class CsvRows permits QuotedRows, PlainRows {
    static final int LONGEST_ROW = 64 << 20;

    final BitSet quoted = new BitSet();

    /** Holds the current row's cells, from {@link #start} on and with one character after each. */
    char[] chars;

    int start;
    int size;

    /** The line on which the row starts. */
    long line;

    private final String name;
    private final String delimiter;
    private final Chars cell = new Chars();
    private int[] ends = new int[16];

    CsvRows(String name, String delimiter, char[] chars) {
        this.name = name;
        this.delimiter = delimiter;
        this.chars = chars;
    }

    abstract boolean next() throws IOException;

    void endCell(int end) {
        if (size == ends.length) {
            ends = Arrays.copyOf(ends, 2 * size);
        }
        ends[size++] = end;
    }

    int cellStart(int index) {
        return index == 0 ? start : ends[index - 1] + 1;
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
        cell.view(chars, cellStart(index), ends[index] - cellStart(index));
        return quoted.get(index) ? cell : cell.trim();
    }

    List<String> cells() {
        return IntStream.range(0, size)
                .mapToObj(index -> cell(index).toString())
                .toList();
    }

    /** Whether all cells from one on are empty. */
    boolean isBlankFrom(int first) {
        for (int index = first; index < size; index++) {
            if (cell(index).length > 0) {
                return false;
            }
        }
        return true;
    }

    /** A lone quoted empty cell is how a writer marks a row of missing values, so that is not blank. */
    boolean isBlank() {
        return isBlankFrom(0) && quoted.cardinality() != 1;
    }

    /** The row as the file spells it. */
    String text() {
        return IntStream.range(0, size)
                .mapToObj(index -> {
                    String raw = new String(chars, cellStart(index), ends[index] - cellStart(index));
                    return quoted.get(index) ? '"' + raw.replace("\"", "\"\"") + '"' : raw;
                })
                .collect(Collectors.joining(delimiter));
    }
}
