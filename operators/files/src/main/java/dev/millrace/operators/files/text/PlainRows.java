package dev.millrace.operators.files.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** The rows of a {@link LineBlocks.Block}, whose cells are read where they lie. */
final class PlainRows extends CsvRows {
    private static final int SHORT_RUN = 4;
    private static final int PAUSE_ROWS = 32;

    private final byte[] bytes;
    private final int end;
    private final byte separator;
    private final long separators;
    private final Spelling[] spellings;
    private final UsualValues usual;
    private final long[] values;
    private final boolean[] read;
    private char[] chars = new char[64];
    private final UsualRows run;
    private int position;
    private long pausedUntil;

    /** The spelling that is expected of each cell can be changed between rows. */
    PlainRows(String name, LineBlocks.Block block, String delimiter, Spelling[] spellings) {
        super(name, delimiter);
        bytes = block.bytes();
        position = block.start();
        end = block.end();
        line = block.linesAbove();
        separator = (byte) delimiter.charAt(0);
        separators = separator * Bytes.EACH;
        // Any other delimiter might be taken for part of a value.
        this.spellings = ",;\t|".contains(delimiter) ? spellings : new Spelling[0];
        usual = new UsualValues(bytes);
        values = new long[this.spellings.length];
        read = new boolean[this.spellings.length];
        run = new UsualRows(this.spellings.length, bytes);
    }

    @Override
    boolean next() {
        if (position == end) {
            return false;
        }
        start = position;
        size = 0;
        int at = position - 1;
        do {
            at = size < spellings.length ? readCell(at + 1) : skipCell(at + 1);
            endCell(at);
        } while (bytes[at] == separator);
        position = afterBreak(at);
        line++;
        return true;
    }

    /** Where few rows are usual, trying them costs more than it saves, so it then pauses. */
    @Override
    void takeUsual(byte[] unusualStart, UsualRows.Taker taker) {
        while (line >= pausedUntil && spellings.length > 0) {
            int most = Math.min(run.ends.length, taker.room());
            run.firstLine = line + 1;
            readRun(most, unusualStart);
            int taken = run.count == 0 ? 0 : taker.take(run);
            position = taken == 0 ? position : run.ends[taken - 1];
            line += taken;
            if (taken < most || most == 0) {
                pausedUntil = line + (taken < SHORT_RUN ? PAUSE_ROWS : 1);
            }
        }
    }

    private void readRun(int most, byte[] unusualStart) {
        int count = 0;
        for (int at = position; count < most && at < end; count++) {
            at = readRow(at, count * spellings.length, unusualStart);
            if (at == UsualValues.NONE) {
                break;
            }
            run.ends[count] = at;
        }
        run.count = count;
    }

    /** Puts a usual row's values from an index on, and gives where the next row starts. */
    private int readRow(int from, int index, byte[] unusualStart) {
        int at = from - 1;
        for (int cell = 0; cell < spellings.length; cell++) {
            at = cell == 0 || bytes[at] == separator ? readUsual(at + 1, spellings[cell]) : UsualValues.NONE;
            if (at == UsualValues.NONE || (cell == 0 && holds(from, at, unusualStart))) {
                return UsualValues.NONE;
            }
            run.values[index + cell] = usual.value;
        }
        return bytes[at] == '\n' || bytes[at] == '\r' ? afterBreak(at) : UsualValues.NONE;
    }

    private boolean holds(int from, int to, byte[] text) {
        int inset = bytes[from] == '"' ? 1 : 0;
        return to - from - 2 * inset == text.length
                && bytes[from + inset] == text[0]
                && Arrays.equals(bytes, from + inset, to - inset, text, 0, text.length);
    }

    private int afterBreak(int at) {
        return at + (bytes[at] == '\r' && bytes[at + 1] == '\n' ? 2 : 1);
    }

    /** Gives the cell's end. */
    private int readCell(int from) {
        int stop = readUsual(from, spellings[size]);
        boolean whole =
                stop != UsualValues.NONE && (bytes[stop] == separator || bytes[stop] == '\n' || bytes[stop] == '\r');
        read[size] = whole;
        values[size] = usual.value;
        return whole ? stop : skipCell(from);
    }

    private int readUsual(int from, Spelling spelling) {
        return spelling == Spelling.TEXT
                ? text(from)
                : spelling == Spelling.COMMA_DECIMAL && separator == ','
                        ? UsualValues.NONE
                        : usual.read(from, spelling);
    }

    private int text(int from) {
        boolean quoted = bytes[from] == '"';
        int first = quoted ? from + 1 : from;
        int stop = quoted ? find(first, '"') : endOfPlain(first);
        usual.value = UsualValues.span(first, stop);
        // Bytes past ASCII are negative, and may be a no-break space.
        return stop > first && bytes[first] > ' ' && bytes[stop - 1] > ' ' ? stop + (quoted ? 1 : 0) : UsualValues.NONE;
    }

    /** Finds the separator, or else any control character, which takes half the work of telling the line's end from others. */
    private int endOfPlain(int from) {
        for (int at = from; ; at += Long.BYTES) {
            long word = Bytes.word(bytes, at);
            long found = Bytes.firstBelow(word ^ separators, 1) | Bytes.firstBelow(word, ' ');
            if (found != 0) {
                return at + Bytes.first(found);
            }
        }
    }

    private int skipCell(int from) {
        int at = from;
        while (bytes[at] == '"') {
            at = find(at + 1, '"') + 1;
        }
        return find(at, separator);
    }

    /** Finds a character, or else the end of the line. */
    private int find(int from, int wanted) {
        for (int at = from; ; at += Long.BYTES) {
            long word = Bytes.word(bytes, at);
            long found = Bytes.matches(word, wanted) | Bytes.matches(word, '\n') | Bytes.matches(word, '\r');
            if (found != 0) {
                return at + Bytes.first(found);
            }
        }
    }

    @Override
    boolean isRead(int index) {
        return index < read.length && read[index];
    }

    @Override
    long value(int index) {
        return values[index];
    }

    @Override
    byte[] bytes() {
        return bytes;
    }

    @Override
    boolean is(int index, String text) {
        // The ends of a cell that was read are ASCII, so they mostly settle it.
        int inset = isQuoted(index) ? 1 : 0;
        return (!isRead(index)
                        || (bytes[cellStart(index) + inset] == text.charAt(0)
                                && bytes[cellEnd(index) - 1 - inset] == text.charAt(text.length() - 1)))
                && super.is(index, text);
    }

    @Override
    boolean isQuoted(int index) {
        return bytes[cellStart(index)] == '"';
    }

    @Override
    Chars content(int index, Chars view) {
        int inset = isQuoted(index) ? 1 : 0;
        int from = cellStart(index) + inset;
        int length = cellEnd(index) - inset - from;
        chars = chars.length < length ? new char[2 * length] : chars;
        for (int i = 0; i < length; i++) {
            if (bytes[from + i] < 0 || bytes[from + i] == '"') {
                char[] text = new String(bytes, from, length, UTF_8)
                        .replace("\"\"", "\"")
                        .toCharArray();
                return view.view(text, 0, text.length);
            }
            chars[i] = (char) bytes[from + i];
        }
        return view.view(chars, 0, length);
    }
}
