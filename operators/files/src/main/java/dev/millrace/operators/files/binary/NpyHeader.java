package dev.millrace.operators.files.binary;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Elements;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The start of an npy file.
 *
 * @param code NumPy's name for the element type, without the byte order
 * @param bytes the length of the header, after which the data begins
 */
record NpyHeader(String code, ByteOrder order, boolean fortran, List<Long> shape, int bytes) {
    private static final String MAGIC = "\u0093NUMPY";
    private static final int LONGEST = 1 << 16;
    private static final int ALIGNMENT = 64;

    private static final Map<String, DType> EXACT = Map.of(
            "b1",
            DType.BOOL,
            "i1",
            DType.I8,
            "u1",
            DType.U8,
            "i2",
            DType.I16,
            "i4",
            DType.I32,
            "i8",
            DType.I64,
            "f2",
            DType.F16,
            "f4",
            DType.F32,
            "f8",
            DType.F64,
            "M8[ns]",
            DType.TIMESTAMP);

    /** The unsigned types that are read as the next wider signed one. */
    private static final Map<String, DType> WIDENED = Map.of("u2", DType.I32, "u4", DType.I64);

    static NpyHeader read(InputStream in) throws IOException {
        if (!Arrays.equals(in.readNBytes(MAGIC.length()), MAGIC.getBytes(StandardCharsets.ISO_8859_1))) {
            throw new IOException("it is not an npy file");
        }
        int version = FixedRows.take(in, 2, ByteOrder.LITTLE_ENDIAN).get();
        int lengthBytes = version == 1 ? 2 : 4;
        ByteBuffer size = FixedRows.take(in, lengthBytes, ByteOrder.LITTLE_ENDIAN);
        int length = version == 1 ? size.getChar() : size.getInt();
        if (version < 1 || version > 3 || length < 0 || length > LONGEST) {
            throw new IOException("its header has the version " + version + " and " + length
                    + " bytes; versions 1 to 3 of up to " + LONGEST + " bytes are read");
        }
        String text = StandardCharsets.ISO_8859_1
                .decode(FixedRows.take(in, length, ByteOrder.LITTLE_ENDIAN))
                .toString();
        String descr = field(text, "descr", "['\"]([^'\"]++)['\"]|\\[").replaceFirst("^(?![<>|=])", "=");
        String code = descr.substring(1);
        if (!EXACT.containsKey(code) && !WIDENED.containsKey(code)) {
            String kind = code.startsWith("O")
                    ? "pickled Python objects, which are never loaded"
                    : code.isEmpty() ? "records" : "elements of the type " + Messages.quote(code);
            throw new IOException("it holds " + kind + "; save it as bools, integers, floats or datetime64[ns]");
        }
        List<Long> shape = new ArrayList<>();
        for (String dim :
                field(text, "shape", "\\(([^)]*+)\\)").replaceAll("[\\sL]", "").split(",", -1)) {
            if (dim.matches("\\d{1,15}")) {
                shape.add(Long.valueOf(dim));
            } else if (!dim.isEmpty()) {
                throw new IOException("its header gives an axis the length " + Messages.quote(dim));
            }
        }
        ByteOrder order = descr.startsWith(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        return new NpyHeader(
                code,
                order,
                field(text, "fortran_order", "(True|False)").equals("True") && shape.size() > 1,
                shape,
                MAGIC.length() + 2 + lengthBytes + length);
    }

    private static String field(String text, String key, String value) throws IOException {
        Matcher matcher = Pattern.compile("['\"]" + key + "['\"]\\s*+:\\s*+(?:" + value + ")")
                .matcher(text);
        if (!matcher.find()) {
            throw new IOException("its header has no '" + key + "' that can be read");
        }
        return Objects.requireNonNullElse(matcher.group(1), "");
    }

    /** A version 1 header whose length does not depend on the number of rows. */
    static byte[] write(Type type, long rows) {
        String code = EXACT.entrySet().stream()
                .filter(entry -> entry.getValue() == type.element())
                .findFirst()
                .orElseThrow()
                .getKey();
        String dims =
                IntStream.of(type.shape().dims()).mapToObj(dim -> " " + dim).collect(Collectors.joining(","));
        String before = "{'descr': '" + (type.element().bytes() == 1 ? "|" : "<") + code
                + "', 'fortran_order': False, 'shape': (";
        int prefix = MAGIC.length() + 4;
        int length =
                Math.ceilDiv(prefix + (before + Long.MAX_VALUE + "," + dims + "), }\n").length(), ALIGNMENT) * ALIGNMENT
                        - prefix;
        String text = before + rows + "," + dims + "), }";
        return (MAGIC + "\1\0" + (char) (length & 0xff) + (char) (length >> 8) + text
                        + " ".repeat(length - text.length() - 1) + "\n")
                .getBytes(StandardCharsets.ISO_8859_1);
    }

    DType element() {
        return requireNonNull(EXACT.getOrDefault(code, WIDENED.get(code)));
    }

    int storedBytes() {
        return code.charAt(1) - '0';
    }

    /** The type of what remains after the first axes. */
    Type typeAfter(int axes) {
        return Type.of(
                element(),
                shape.stream()
                        .skip(axes)
                        .mapToInt(dim -> Math.clamp(dim, 0, Integer.MAX_VALUE))
                        .toArray());
    }

    /** Whether the stored bytes are those of a column. */
    boolean isNative() {
        return order == ByteOrder.nativeOrder() && !WIDENED.containsKey(code) && element() != DType.BOOL;
    }

    void convert(MemorySegment stored, MemorySegment column, int elements) {
        ValueLayout layout = switch (storedBytes()) {
            case 1 -> JAVA_BYTE;
            case 2 -> JAVA_SHORT_UNALIGNED;
            case 4 -> JAVA_INT_UNALIGNED;
            default -> JAVA_LONG_UNALIGNED;
        };
        MemorySegment.copy(stored, layout.withOrder(order), 0, column, layout, 0, elements);
        if (WIDENED.containsKey(code) || element() == DType.BOOL) {
            DType signed = storedBytes() == 1 ? DType.I8 : storedBytes() == 2 ? DType.I16 : DType.I32;
            DType element = element();
            // Backwards, as the elements widen in place.
            for (int i = elements - 1; i >= 0; i--) {
                Elements.setLong(
                        column,
                        element,
                        i,
                        Elements.getLong(column, signed, i) & ((1L << (Byte.SIZE * storedBytes())) - 1));
            }
        }
    }
}
