package dev.millrace.transport.links;

import dev.millrace.engine.data.Schema;
import dev.millrace.transport.links.wire.HeadDecoder;
import dev.millrace.transport.links.wire.HeadEncoder;
import dev.millrace.transport.links.wire.Kind;
import java.lang.foreign.MemorySegment;
import org.agrona.MutableDirectBuffer;

/** What starts a signal on the wire. {@code links.xml} says what the fields mean for each kind. */
record Head(Kind kind, long value, int rows, int noteBytes, long textBytes) {
    /** A note lives on the heap. Only the values that come with bad rows make a long one. */
    static final int LONGEST_NOTE = 1 << 30;

    private static final int LONGEST_PREFIX = 1 << 16;
    private static final long LARGEST_BATCH = 1L << 48;

    /** Stands for a signal's objects and its smallest buffers, so that a flood of tiny ones meets the limit too. */
    private static final int OVERHEAD_BYTES = 256;

    Head {
        boolean batch = kind == Kind.BATCH || kind == Kind.LISTED_BATCH;
        if (rows < 0
                || noteBytes < 0
                || noteBytes > (batch ? LONGEST_PREFIX : LONGEST_NOTE)
                || textBytes < 0
                || textBytes > LARGEST_BATCH) {
            throw new LinkException("a signal has impossible lengths: " + rows + " rows, a note of " + noteBytes
                    + " bytes and " + textBytes + " bytes of text");
        }
    }

    static Head read(MemorySegment body) {
        HeadDecoder head = Frames.decode(new HeadDecoder(), body);
        return new Head(head.kind(), head.value(), head.rows(), head.noteBytes(), head.textBytes());
    }

    HeadEncoder encode(MutableDirectBuffer buffer) {
        return new HeadEncoder()
                .wrap(buffer, 0)
                .kind(kind)
                .value(value)
                .rows(rows)
                .noteBytes(noteBytes)
                .textBytes(textBytes);
    }

    boolean isBatch() {
        return kind == Kind.BATCH || kind == Kind.LISTED_BATCH;
    }

    /** The end of a stream needs no credit. */
    boolean isLast() {
        return kind == Kind.END || kind == Kind.ERROR;
    }

    /** The credit that the signal takes: about the memory that it needs at the receiver. */
    long cost(Schema schema) {
        double bytes = (double) OVERHEAD_BYTES + noteBytes + textBytes + (kind == Kind.LISTED_BATCH ? 8.0 * rows : 0);
        if (isBatch()) {
            for (int column = 0; column < schema.size(); column++) {
                bytes += OVERHEAD_BYTES + (double) rows * schema.type(column).bytes();
            }
        }
        if (bytes > LARGEST_BATCH) {
            throw new LinkException("a batch of " + rows + " rows is impossibly large");
        }
        return (long) bytes;
    }
}
