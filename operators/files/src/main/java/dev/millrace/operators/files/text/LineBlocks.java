package dev.millrace.operators.files.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.graph.RowOutput;
import dev.millrace.engine.io.ParallelDecoding;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** Cuts UTF-8 text into blocks of whole lines, which can be parsed apart from one another. */
final class LineBlocks {
    static final int BLOCK_BYTES = 512 << 10;
    private static final int FEWEST_LINES = 16;
    private static final int BYTE_ORDER_MARK = 0xbfbbef;

    /** Some lines, the last of which ends with a line feed. The array goes on for {@link UsualValues#SLACK} bytes. */
    @SuppressWarnings("ArrayRecordComponent") // Blocks share their bytes, and are never compared.
    record Block(byte[] bytes, int start, int end, long linesAbove, int lines) {
        Block checked() throws CharacterCodingException {
            if (!Bytes.areAscii(bytes, start, end)) {
                UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, start, end - start));
            }
            return this;
        }
    }

    private final InputStream in;
    private final @Nullable CsvQuotes quotes;
    private final int mostLines;
    private byte[] pending = new byte[0];

    /** The array of the last block that was reached. */
    private byte[] reached = pending;

    /** One that can be filled again, or an empty one. */
    private byte[] spare = pending;

    private int used;
    private int filled;
    private long linesAbove;

    /** With quotes to follow, the cutting stops at the first that is out of order. */
    LineBlocks(InputStream in, @Nullable CsvQuotes quotes, int mostLines) {
        this.in = in;
        this.quotes = quotes;
        this.mostLines = mostLines;
    }

    /** Writes out a block's rows. */
    interface Parser {
        void parse(Block block, RowOutput out) throws IOException;
    }

    /** Parses blocks on the lanes until none is left. It cuts none if they would be too small to be worth handing over. */
    void parseOn(ParallelDecoding lanes, Parser parser) throws IOException {
        for (Block next = mostLines < FEWEST_LINES ? null : next(); next != null; next = next()) {
            Block block = next;
            lanes.add(
                    new ParallelDecoding.Piece(block.lines(), 0, out -> parser.parse(block, out)), () -> reach(block));
        }
        lanes.sendAll();
    }

    /** Says that the blocks before this one are no longer in use. */
    @SuppressWarnings("ReferenceEquality") // It matters which array it is, whatever that holds.
    void reach(Block block) {
        if (block.bytes() != reached) {
            spare = reached;
            reached = block.bytes();
        }
    }

    /** Gives null where the rest is to be parsed in one piece. */
    @Nullable
    Block next() throws IOException {
        if (filled - used < BLOCK_BYTES / 2) {
            refill();
        }
        byte[] text = pending;
        int start = linesAbove == 0 && (Bytes.word(text, 0) & 0xffffff) == BYTE_ORDER_MARK ? 3 : used;
        int lines = 0;
        int at = start;
        if (quotes != null) {
            quotes.startLine();
        }
        while (at + Long.BYTES <= filled && lines < mostLines) {
            int ahead = (at - start) % Bytes.STRETCH == 0 ? linesInStretch(at) : Integer.MAX_VALUE;
            if (ahead < mostLines - lines) {
                lines += ahead;
                at += Bytes.STRETCH;
            } else if (quotes == null || quotes.follow(text, start, at, Bytes.word(text, at))) {
                lines += Long.bitCount(Bytes.matches(Bytes.word(text, at), '\n'));
                at += Long.BYTES;
            } else {
                break;
            }
        }
        if (lines == 0) {
            return null;
        }
        while (text[at - 1] != '\n') {
            at--;
        }
        Block block = new Block(text, start, at, linesAbove, lines);
        used = at;
        linesAbove += lines;
        return block;
    }

    /** Gives more than any block may have, where the stretch must be taken word by word. */
    private int linesInStretch(int from) {
        return from + Bytes.STRETCH <= filled && (quotes == null || quotes.areAbsent(pending, from))
                ? Bytes.count(pending, from, '\n')
                : Integer.MAX_VALUE;
    }

    /** Earlier blocks may still be in use, so this takes another array. A spare one is likely to be in the cache. */
    private void refill() throws IOException {
        byte[] more = spare.length > 0 ? spare : new byte[BLOCK_BYTES + UsualValues.SLACK];
        spare = new byte[0];
        int kept = filled - used;
        System.arraycopy(pending, used, more, 0, kept);
        filled = kept + in.readNBytes(more, kept, BLOCK_BYTES - kept);
        pending = more;
        used = 0;
    }

    long linesAbove() {
        return linesAbove;
    }

    InputStream rest() {
        return new SequenceInputStream(new ByteArrayInputStream(pending, used, filled - used), in);
    }
}
