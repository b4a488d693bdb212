package dev.millrace.operators.files.text;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Cuts UTF-8 CSV into blocks of whole lines, which can be parsed apart from one another. That holds up to the first
 * quote, as a line break after one may lie within a cell; what is left is then parsed in one piece.
 */
final class CsvBlocks {
    static final int BLOCK_BYTES = 512 << 10;

    private static final long EACH_BYTE = 0x0101_0101_0101_0101L;
    private static final long LOW_BITS = 0x7f * EACH_BYTE;

    /** Some lines, the last of which ends with a line feed. */
    record Block(ByteBuffer bytes, long linesAbove, int lines) {}

    private final InputStream in;
    private final int mostLines;
    private byte[] pending = new byte[0];
    private int used;
    private long linesAbove;

    CsvBlocks(InputStream in, int mostLines) {
        this.in = in;
        this.mostLines = mostLines;
    }

    /** Gives null where the rest is to be parsed in one piece. */
    @Nullable
    Block next() throws IOException {
        if (pending.length - used < BLOCK_BYTES / 2) {
            byte[] more = Arrays.copyOfRange(pending, used, used + BLOCK_BYTES);
            int kept = pending.length - used;
            int length = kept + in.readNBytes(more, kept, more.length - kept);
            pending = length == more.length ? more : Arrays.copyOf(more, length);
            used = 0;
        }
        ByteBuffer words = ByteBuffer.wrap(pending).order(ByteOrder.LITTLE_ENDIAN);
        int lines = 0;
        int at = used;
        for (;
                at + Long.BYTES <= pending.length && lines < mostLines && matches(words.getLong(at), '"') == 0;
                at += Long.BYTES) {
            lines += Long.bitCount(matches(words.getLong(at), '\n'));
        }
        if (lines == 0) {
            return null;
        }
        while (pending[at - 1] != '\n') {
            at--;
        }
        Block block = new Block(ByteBuffer.wrap(pending, used, at - used), linesAbove, lines);
        used = at;
        linesAbove += lines;
        return block;
    }

    /** The top bit of each byte of a word that equals a character. */
    private static long matches(long word, char wanted) {
        long differences = word ^ (wanted * EACH_BYTE);
        return ~(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
    }

    long linesAbove() {
        return linesAbove;
    }

    InputStream rest() {
        return new java.io.SequenceInputStream(new ByteArrayInputStream(pending, used, pending.length - used), in);
    }
}
