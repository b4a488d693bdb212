package dev.millrace.operators.files.binary;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Set;

/**
 * The chunks of a WAV file before its samples, in the RIFF, RIFX and RF64 forms.
 *
 * @param width the bytes of one channel's sample
 * @param frames the number of samples in each channel, or {@link FixedRows#UNKNOWN}
 */
record WavHeader(int encoding, int channels, long rate, int width, ByteOrder order, long frames) {
    static final int PCM = 1;
    static final int FLOAT = 3;
    static final int A_LAW = 6;
    static final int MU_LAW = 7;

    private static final int EXTENSIBLE = 0xfffe;
    private static final int LONGEST_FORMAT = 1024;

    /** What recorders that cannot seek write for a length: as much as fits a signed or an unsigned word, or nearly. */
    private static final long NEARLY = 0x1_0000;

    /** Leaves the stream at the first sample. */
    static WavHeader read(InputStream in) throws IOException {
        String form = tag(in);
        ByteOrder order = form.equals("RIFX") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        long formBytes = length(in, order);
        if (!Set.of("RIFF", "RIFX", "RF64").contains(form) || !tag(in).equals("WAVE")) {
            throw new IOException("it is not a WAV file");
        }
        ByteBuffer format = null;
        long longDataBytes = 0;
        for (long read = 4; ; ) {
            String chunk = tag(in);
            long bytes = length(in, order);
            read += 8;
            if (chunk.equals("data")) {
                if (format == null) {
                    throw new IOException("its samples come before their format");
                }
                boolean unset = (bytes == 0 && (formBytes <= read || isPlaceholder(formBytes))) || isPlaceholder(bytes);
                return of(format, order, longDataBytes > 0 ? longDataBytes : unset ? FixedRows.UNKNOWN : bytes);
            }
            long padded = bytes + bytes % 2;
            read += padded;
            if (!chunk.equals("fmt ") && !chunk.equals("ds64")) {
                in.skipNBytes(padded);
            } else if (bytes < 16 || bytes > LONGEST_FORMAT) {
                throw new IOException("its '" + chunk + "' chunk has " + bytes + " bytes");
            } else if (chunk.equals("ds64")) {
                longDataBytes = FixedRows.take(in, (int) padded, order).getLong(8);
            } else {
                format = FixedRows.take(in, (int) padded, order);
            }
        }
    }

    private static boolean isPlaceholder(long bytes) {
        return bytes > (1L << 32) - NEARLY || (bytes > (1L << 31) - NEARLY && bytes < (1L << 31) + NEARLY);
    }

    private static WavHeader of(ByteBuffer format, ByteOrder order, long dataBytes) throws IOException {
        int encoding = format.getChar(0) == EXTENSIBLE && format.limit() >= 28 ? format.getInt(24) : format.getChar(0);
        int channels = format.getChar(2);
        int frameBytes = format.getChar(12);
        int bits = format.getChar(14);
        int width = channels == 0 ? 0 : frameBytes / channels;
        boolean known = switch (encoding) {
            case PCM -> width >= 1 && width <= 8;
            case FLOAT -> width == 4 || width == 8;
            case A_LAW, MU_LAW -> width == 1;
            default ->
                throw new IOException(
                        "its samples are compressed (format " + encoding + "); convert it to PCM or floats");
        };
        if (!known
                || width * channels != frameBytes
                || bits > Byte.SIZE * width
                || (dataBytes > 0 && dataBytes % frameBytes != 0)) {
            throw new IOException("its header does not add up: " + channels + " channels of " + bits
                    + " bits, in frames of " + frameBytes + " bytes, and " + dataBytes + " bytes of samples");
        }
        return new WavHeader(
                encoding,
                channels,
                Integer.toUnsignedLong(format.getInt(4)),
                width,
                order,
                dataBytes < 0 ? FixedRows.UNKNOWN : dataBytes / frameBytes);
    }

    private static String tag(InputStream in) throws IOException {
        return StandardCharsets.ISO_8859_1
                .decode(FixedRows.take(in, 4, ByteOrder.LITTLE_ENDIAN))
                .toString();
    }

    private static long length(InputStream in, ByteOrder order) throws IOException {
        return Integer.toUnsignedLong(FixedRows.take(in, 4, order).getInt());
    }
}
