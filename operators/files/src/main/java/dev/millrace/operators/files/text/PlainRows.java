package dev.millrace.operators.files.text;

import java.nio.CharBuffer;

/** The rows of whole lines that have no quote in them, whose cells can be read where they lie. */
final class PlainRows extends CsvRows {
    private final char delimiter;
    private final int length;
    private int position;

    /** The text ends with a line feed. */
    PlainRows(String name, CharBuffer text, long linesAbove, String delimiter) {
        super(name, delimiter, text.array());
        this.delimiter = delimiter.charAt(0);
        length = text.limit();
        line = linesAbove;
        position = linesAbove == 0 && chars[0] == '\ufeff' ? 1 : 0;
    }

    @Override
    boolean next() {
        char[] text = chars;
        start = position;
        size = 0;
        for (int at = position; at < length; at++) {
            char c = text[at];
            if (c == delimiter) {
                endCell(at);
            } else if (c <= '\r' && (c == '\n' || c == '\r')) {
                endCell(at);
                position = at + (c == '\r' && text[at + 1] == '\n' ? 2 : 1);
                line++;
                return true;
            }
        }
        return false;
    }
}
