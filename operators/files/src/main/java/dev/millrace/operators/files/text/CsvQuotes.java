package dev.millrace.operators.files.text;

/**
 * Follows the quotes of CSV text, to tell whether its line breaks end rows. They do while each quote opens, closes or is
 * doubled in a cell that has no line break in it.
 */
final class CsvQuotes {
    private final char delimiter;
    private boolean open;

    CsvQuotes(char delimiter) {
        this.delimiter = delimiter;
    }

    void startLine() {
        open = false;
    }

    /** Whether the next {@link Bytes#STRETCH} lies outside quotes, and so need not be followed. */
    boolean areAbsent(byte[] text, int from) {
        return !open && Bytes.count(text, from, '"') == 0;
    }

    /** Takes the next word of some lines, and says whether all is still in order. */
    boolean follow(byte[] text, int start, int wordAt, long word) {
        long quotes = Bytes.matches(word, '"');
        if (quotes == 0 && !open) {
            return true;
        }
        for (long left = quotes | Bytes.matches(word, '\n') | Bytes.matches(word, '\r'); left != 0; left &= left - 1) {
            int at = wordAt + Bytes.first(left);
            if (text[at] != '"' ? open : !isEdge(open ? text[at + 1] : at == start ? '\n' : text[at - 1])) {
                return false;
            }
            open ^= text[at] == '"';
        }
        return true;
    }

    private boolean isEdge(int neighbour) {
        return neighbour == delimiter || neighbour == '"' || neighbour == '\n' || neighbour == '\r';
    }
}
