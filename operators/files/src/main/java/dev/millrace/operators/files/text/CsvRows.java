package dev.millrace.operators.files.text;

import static java.util.Objects.requireNonNull;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import dev.millrace.engine.error.Messages;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A cursor over the records of CSV text, which makes no object for a row or a cell. */
final class CsvRows extends CsvCallbackHandler<CsvRows> {
    static final int LONGEST_ROW = 64 << 20;

    private final String name;
    private final String delimiter;
    private final long linesAbove;
    private final Iterator<CsvRows> records;
    private final Chars cell = new Chars();
    private char[] chars = new char[256];
    private int[] ends = new int[16];
    private final BitSet quoted = new BitSet();
    private int size;
    private long line;

    /** With {@code padded}, spaces may stand around a quoted cell. */
    CsvRows(String name, Reader text, long linesAbove, String delimiter, boolean padded) {
        this.name = name;
        this.delimiter = delimiter;
        this.linesAbove = linesAbove;
        records = CsvReader.builder()
                .fieldSeparator(delimiter)
                .skipEmptyLines(false)
                .allowUnclosedQuote(false)
                .trimWhitespacesAroundQuotes(padded)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .build(this, text)
                .iterator();
    }

    boolean next() throws IOException {
        try {
            return records.hasNext() && records.next().size >= 0;
        } catch (UncheckedIOException problem) {
            throw requireNonNull(problem.getCause());
        } catch (CsvParseException problem) {
            Throwable cause = Objects.requireNonNullElse(problem.getCause(), problem);
            if (cause instanceof CancellationException cancelled) {
                throw cancelled;
            }
            throw new IOException("the row at line " + line() + " is not valid CSV: " + cause.getMessage(), problem);
        }
    }

    int size() {
        return size;
    }

    /** The line on which the row starts. */
    long line() {
        return linesAbove + line;
    }

    String place() {
        return name + " line " + line();
    }

    /** A view that is valid until the next call, trimmed unless the cell was quoted. */
    Chars cell(int index) {
        int start = index == 0 ? 0 : ends[index - 1];
        cell.view(chars, start, ends[index] - start);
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
        return isBlankFrom(0) && (size > 1 ? quoted.cardinality() != 1 : !quoted.get(0));
    }

    /** The row as the file spells it. */
    String text() {
        return IntStream.range(0, size)
                .mapToObj(index -> {
                    int start = index == 0 ? 0 : ends[index - 1];
                    String raw = new String(chars, start, ends[index] - start);
                    return quoted.get(index) ? '"' + raw.replace("\"", "\"\"") + '"' : raw;
                })
                .collect(Collectors.joining(delimiter));
    }

    @Override
    protected RecordType getRecordType() {
        return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
        return size;
    }

    @Override
    protected void beginRecord(long startingLine) {
        line = startingLine;
        size = 0;
        quoted.clear();
    }

    @Override
    protected void addField(char[] from, int offset, int length, boolean wasQuoted) {
        int start = size == 0 ? 0 : ends[size - 1];
        if (start + length + size > LONGEST_ROW) {
            throw new CsvParseException("a row has at most " + Messages.count(LONGEST_ROW, "character"));
        }
        if (start + length > chars.length) {
            chars = Arrays.copyOf(chars, 2 * (start + length));
        }
        if (size == ends.length) {
            ends = Arrays.copyOf(ends, 2 * size);
        }
        System.arraycopy(from, offset, chars, start, length);
        if (wasQuoted) {
            quoted.set(size);
        }
        ends[size++] = start + length;
    }

    @Override
    protected void setComment(char[] from, int offset, int length) {
        addField(from, offset, length, false);
    }

    @Override
    protected void setEmpty() {
        size = 0;
    }

    @Override
    protected CsvRows buildRecord() {
        return this;
    }
}
