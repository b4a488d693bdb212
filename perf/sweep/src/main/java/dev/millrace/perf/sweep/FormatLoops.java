package dev.millrace.perf.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Files as one would read and write them by hand, knowing just what they hold and checking nothing. */
final class FormatLoops {
    private static final int BLOCK_BYTES = 1 << 16;
    private static final int NUMPY_LENGTH_AT = 8;
    private static final int WAV_HEADER_BYTES = 44;

    private FormatLoops() {}

    /** Gives the sum of a file's numbers. */
    static double read(Path file, boolean isTable, DType type) throws IOException {
        return isBinary(file) ? readBinary(file, type) : readText(file, isTable, type.isFloat());
    }

    /** Floats are divided by seven, so that they have all their digits. */
    static void write(Path file, Ticks ticks, DType type, boolean isTable) throws IOException {
        if (isBinary(file)) {
            writeBinary(file, ticks, type);
        } else {
            writeText(file, ticks, type, isTable);
        }
    }

    private static boolean isBinary(Path file) {
        return file.toString().matches(".*\\.(npy|arrow|wav)");
    }

    /** The elements of an npy file. */
    static ByteBuffer mapNpy(Path file) throws IOException {
        try (FileChannel in = FileChannel.open(file)) {
            ByteBuffer all = in.map(FileChannel.MapMode.READ_ONLY, 0, in.size()).order(ByteOrder.LITTLE_ENDIAN);
            return all.position(NUMPY_LENGTH_AT + Short.BYTES + all.getShort(NUMPY_LENGTH_AT));
        }
    }

    /** Reads lines of numbers, which in a table follow a time and a key, and gives their sum. */
    private static double readText(Path file, boolean isTable, boolean isFloat) throws IOException {
        boolean isJson = file.toString().contains(".jsonl");
        char delimiter = file.toString().endsWith(".tsv") ? '\t' : ',';
        InputStream bytes = Files.newInputStream(file);
        try (BufferedReader lines = new BufferedReader(
                new InputStreamReader(
                        file.toString().endsWith(".gz") ? new GZIPInputStream(bytes, BLOCK_BYTES) : bytes, UTF_8),
                BLOCK_BYTES)) {
            if (!isJson) {
                lines.readLine();
            }
            double sum = 0;
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                for (int from = 0, cell = 0; from < line.length(); cell++) {
                    int to = line.indexOf(delimiter, from);
                    to = to < 0 ? line.length() : to;
                    String text = isJson ? bare(line, from, to) : line.substring(from, to);
                    if (isTable && cell < 2) {
                        requireNonNull(cell == 0 ? Instant.parse(text) : text);
                    } else {
                        sum += isFloat ? Double.parseDouble(text) : (double) Long.parseLong(text);
                    }
                    from = to + 1;
                }
            }
            return sum;
        }
    }

    /** A value without its key, brackets and quotes. */
    private static String bare(String line, int from, int to) {
        int start = line.charAt(from) == '{' || line.charAt(from) == '"' ? line.indexOf(':', from) + 1 : from;
        while ("[\" ".indexOf(line.charAt(start)) >= 0) {
            start++;
        }
        int end = to;
        while ("]}\"".indexOf(line.charAt(end - 1)) >= 0) {
            end--;
        }
        return line.substring(start, end);
    }

    private static void writeText(Path file, Ticks ticks, DType type, boolean isTable) throws IOException {
        boolean isJson = file.toString().contains(".jsonl");
        OutputStream bytes = Files.newOutputStream(file);
        try (Writer out = new BufferedWriter(
                new OutputStreamWriter(
                        file.toString().endsWith(".gz") ? new GZIPOutputStream(bytes, BLOCK_BYTES) : bytes, UTF_8),
                BLOCK_BYTES)) {
            StringBuilder line = new StringBuilder();
            for (int row = 0; row < ticks.count; row++) {
                line.setLength(0);
                if (isTable) {
                    line.append(isJson ? "{\"at\":\"" : "").append(Instant.ofEpochSecond(0, ticks.times[row]));
                    line.append(isJson ? "\",\"key\":\"" : ",")
                            .append(ticks.keys[row])
                            .append(isJson ? "\"," : ",");
                }
                line.append(isJson ? "\"value\":[" : "");
                for (int i = row * ticks.width; i < (row + 1) * ticks.width; i++) {
                    switch (type) {
                        case F32 -> line.append((float) ticks.values[i] / 7);
                        case F64 -> line.append(ticks.values[i] / 7);
                        default -> line.append((long) ticks.values[i]);
                    }
                    line.append(',');
                }
                line.setLength(line.length() - 1);
                out.append(line.append(isJson ? "]}\n" : "\n"));
            }
        }
        sync(file);
    }

    /** Adds up the elements of an npy or a WAV file. */
    private static double readBinary(Path file, DType type) throws IOException {
        try (FileChannel in = FileChannel.open(file)) {
            ByteBuffer block = ByteBuffer.allocateDirect(BLOCK_BYTES).order(ByteOrder.LITTLE_ENDIAN);
            in.read(block);
            in.position(type == DType.I16 ? WAV_HEADER_BYTES : NUMPY_LENGTH_AT + 2L + block.getShort(NUMPY_LENGTH_AT));
            double sum = 0;
            while (in.read(block.clear()) > 0) {
                for (block.flip(); block.hasRemaining(); ) {
                    sum += switch (type) {
                        case F32 -> block.getFloat();
                        case F64 -> block.getDouble();
                        case I16 -> block.getShort() / 32768f;
                        default -> (double) block.getLong();
                    };
                }
            }
            return sum;
        }
    }

    private static void writeBinary(Path file, Ticks ticks, DType type) throws IOException {
        try (FileChannel out = FileChannel.open(
                file, StandardOpenOption.CREATE, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING)) {
            ByteBuffer block = ByteBuffer.allocateDirect(BLOCK_BYTES).order(ByteOrder.LITTLE_ENDIAN);
            for (double value : ticks.values) {
                switch (type) {
                    case F32 -> block.putFloat((float) value / 7);
                    case F64 -> block.putDouble(value / 7);
                    default -> block.putLong((long) value);
                }
                if (!block.hasRemaining()) {
                    out.write(block.flip());
                    block.clear();
                }
            }
            out.write(block.flip());
        }
        sync(file);
    }

    /** Millrace syncs an output before it replaces the target. */
    static void sync(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.force(false);
        }
    }

    static void writeWav(Path file, int samples) throws IOException {
        ByteBuffer wav = ByteBuffer.allocate(WAV_HEADER_BYTES + 2 * samples).order(ByteOrder.LITTLE_ENDIAN);
        wav.put("RIFF".getBytes(UTF_8))
                .putInt(wav.capacity() - 8)
                .put("WAVEfmt ".getBytes(UTF_8))
                .putInt(16);
        wav.putShort((short) 1)
                .putShort((short) 1)
                .putInt(16_000)
                .putInt(32_000)
                .putShort((short) 2)
                .putShort((short) 16);
        wav.put("data".getBytes(UTF_8)).putInt(2 * samples);
        new SplittableRandom(1).ints(samples, 0, Short.MAX_VALUE).forEach(sample -> wav.putShort((short) sample));
        Files.write(file, wav.array());
    }
}
