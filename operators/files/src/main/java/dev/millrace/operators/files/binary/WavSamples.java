package dev.millrace.operators.files.binary;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;

/** Turns stored samples into f32, with integers scaled to [-1, 1). */
record WavSamples(WavHeader header) implements FixedRows.Converter {
    private static final float BELOW_ONE = Math.nextDown(1f);

    @Override
    public void convert(MemorySegment stored, MemorySegment column, int elements) {
        if (header.encoding() == WavHeader.PCM
                && header.width() == Short.BYTES
                && header.order() == ByteOrder.nativeOrder()) {
            for (int i = 0; i < elements; i++) {
                column.setAtIndex(JAVA_FLOAT_UNALIGNED, i, stored.getAtIndex(JAVA_SHORT_UNALIGNED, i) * 0x1p-15f);
            }
            return;
        }
        for (int i = 0; i < elements; i++) {
            column.setAtIndex(JAVA_FLOAT_UNALIGNED, i, decode(topAligned(stored, (long) i * header.width())));
        }
    }

    /** A sample's bytes at the top of a word, so that every width has one scale. */
    private long topAligned(MemorySegment stored, long at) {
        long word = 0;
        for (int i = 0; i < header.width(); i++) {
            int next = header.order() == ByteOrder.BIG_ENDIAN ? header.width() - 1 - i : i;
            word = word >>> Byte.SIZE | (long) stored.get(JAVA_BYTE, at + next) << (Long.SIZE - Byte.SIZE);
        }
        return word;
    }

    private float decode(long word) {
        return switch (header.encoding()) {
            case WavHeader.FLOAT ->
                header.width() == Float.BYTES
                        ? Float.intBitsToFloat((int) (word >> 32))
                        : (float) Double.longBitsToDouble(word);
            case WavHeader.MU_LAW -> muLaw(~(int) (word >> 56)) * 0x1p-15f;
            case WavHeader.A_LAW -> aLaw((int) (word >> 56) ^ 0x55) * 0x1p-15f;
            // Samples of one byte are unsigned.
            default -> Math.min(BELOW_ONE, (header.width() == 1 ? word ^ Long.MIN_VALUE : word) * 0x1p-63f);
        };
    }

    /** G.711: a sign, a segment of three bits and a step of four. */
    private static int muLaw(int code) {
        int size = ((((code & 15) << 3) + 132) << ((code >> 4) & 7)) - 132;
        return (code & 0x80) == 0 ? size : -size;
    }

    private static int aLaw(int code) {
        int segment = (code >> 4) & 7;
        int step = ((code & 15) << 4) + 8;
        int size = segment == 0 ? step : (step + 256) << (segment - 1);
        return (code & 0x80) == 0 ? -size : size;
    }
}
