package dev.millrace.engine.state;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** One key as words: one for each number, and for a string its length and then its padded bytes. */
final class Spelling {
    private long[] words = new long[16];
    private int size;

    /** The bits of a word that its first bytes take. */
    static long mask(int bytes) {
        // Two shifts, as one of all 64 bits would do nothing.
        int half = Byte.SIZE / 2 * Math.min(Math.max(bytes, 0), Long.BYTES);
        return ~(-1L << half << half);
    }

    int size() {
        return size;
    }

    long word(int index) {
        return words[index];
    }

    void clear() {
        size = 0;
    }

    void add(long word) {
        if (size == words.length) {
            words = Arrays.copyOf(words, 2 * size);
        }
        words[size++] = word;
    }

    /** Adds the string at an offset in a column's text. */
    void addString(MemorySegment text, long offset) {
        int length = text.get(JAVA_INT_UNALIGNED, offset);
        add(length);
        for (int at = 0; at < length; at += Long.BYTES) {
            add(wordAt(text, offset + Integer.BYTES + at, length - at));
        }
    }

    private static long wordAt(MemorySegment text, long at, int bytesLeft) {
        if (at + Long.BYTES <= text.byteSize()) {
            return text.get(JAVA_LONG_UNALIGNED, at) & mask(bytesLeft);
        }
        long word = 0;
        for (int i = 0; i < bytesLeft; i++) {
            word |= (text.get(JAVA_BYTE, at + i) & 0xffL) << (Byte.SIZE * i);
        }
        return word;
    }
}
