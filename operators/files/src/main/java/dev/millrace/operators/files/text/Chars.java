package dev.millrace.operators.files.text;

/** A reusable view of part of a character array, so that a cell needs no string. */
final class Chars implements CharSequence {
    char[] array = new char[0];
    int start;
    int length;

    Chars view(char[] chars, int from, int count) {
        array = chars;
        start = from;
        length = count;
        return this;
    }

    /** Drops white space at both ends, no-break spaces included. */
    Chars trim() {
        while (length > 0 && isBlank(array[start])) {
            start++;
            length--;
        }
        while (length > 0 && isBlank(array[start + length - 1])) {
            length--;
        }
        return this;
    }

    private static boolean isBlank(char c) {
        return c == ' ' || c == '\t' || c == '\u00a0';
    }

    /** Compares with a lower-case word, blind to case. */
    boolean is(String word) {
        if (length != word.length()) {
            return false;
        }
        for (int i = 0; i < length; i++) {
            if (Character.toLowerCase(array[start + i]) != word.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** Whether this stands for a missing value among numbers or times. */
    boolean isMissing() {
        return length == 0
                || (length <= 4
                        && (is("na") || is("nan") || is("n/a") || is("null") || is("none") || is("#n/a") || is("nat")));
    }

    @Override
    public int length() {
        return length;
    }

    @Override
    public char charAt(int index) {
        return array[start + index];
    }

    @Override
    public CharSequence subSequence(int from, int to) {
        return toString().substring(from, to);
    }

    @Override
    public String toString() {
        return new String(array, start, length);
    }
}
