package dev.millrace.operators.files.text;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Looks at text eight bytes at a time. */
final class Bytes {
    static final long EACH = 0x0101_0101_0101_0101L;
    static final long HIGH_BITS = EACH << 7;

    /** So many bytes are counted at once. No byte of a word of counts can overflow in them. */
    static final int STRETCH = 1024;

    private static final long EVEN_BYTES = 0x00ff_00ff_00ff_00ffL;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Bytes() {}

    static long word(byte[] text, int at) {
        return (long) WORDS.get(text, at);
    }

    /** The top bit of each byte of a word that equals a character. */
    static long matches(long word, int wanted) {
        long differences = word ^ (wanted * EACH);
        return ~(((differences & ~HIGH_BITS) + ~HIGH_BITS) | differences) & HIGH_BITS;
    }

    /** The top bit of the first byte of a word that is less than a character of ASCII, and perhaps of later ones. */
    static long firstBelow(long word, int limit) {
        return (word - limit * EACH) & ~word & HIGH_BITS;
    }

    /** How often a character comes in a {@link #STRETCH}. With no branch in it, the JIT compiler makes vectors of the loop. */
    static int count(byte[] text, int from, int wanted) {
        long counts = 0;
        for (int at = from; at < from + STRETCH; at += Long.BYTES) {
            counts += matches(word(text, at), wanted) >>> 7;
        }
        long pairs = (counts & EVEN_BYTES) + (counts >>> Byte.SIZE & EVEN_BYTES);
        return (int) ((pairs * 0x0001_0001_0001_0001L) >>> 48);
    }

    /** It may also look at the few bytes that follow, up to a whole word. */
    static boolean areAscii(byte[] text, int from, int to) {
        long seen = 0;
        for (int at = from; at < to; at += Long.BYTES) {
            seen |= word(text, at);
        }
        return (seen & HIGH_BITS) == 0;
    }

    /** The position in its word of the first byte that has a bit set. */
    static int first(long matches) {
        return Long.numberOfTrailingZeros(matches) >>> 3;
    }
}
