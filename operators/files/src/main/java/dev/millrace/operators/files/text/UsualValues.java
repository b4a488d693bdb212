package dev.millrace.operators.files.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.engine.data.Timestamps;
import java.time.ZoneOffset;
import java.util.stream.IntStream;
import tools.jackson.core.io.NumberInput;

/**
 * Reads numbers and times straight from bytes, in their usual spellings only. Each method gives the position after the
 * value, or {@link #NONE}, which leaves the text to the general readers. The text is followed by {@link #SLACK} bytes.
 */
final class UsualValues {
    static final int NONE = -1;
    static final int SLACK = 32;
    private static final int TRUE = 0x6575_7274;
    private static final long FALSE = 0x65_736c_6166L;
    private static final int DATE_BYTES = 10;
    private static final long CLOCK_ZEROS = 0x3030_3a30_303a_3030L;
    /** Added to each byte of a clock less its zeros, this sets the top bit of those that are too large. */
    private static final long CLOCK_LIMITS = 0x767a_7f76_7a7f_767dL;

    private static final long ZEROS = '0' * Bytes.EACH;
    private static final long DIGIT_LIMITS = (0x7f - 9) * Bytes.EACH;
    private static final int NANO_DIGITS = 9;
    private static final int[] POWERS_OF_TEN =
            IntStream.iterate(1, power -> 10 * power).limit(NANO_DIGITS + 1).toArray();

    /** What was last read: an integer, nanoseconds, the bits of a double, or a {@link #span}. */
    long value;

    private final byte[] text;
    private long dateStart;
    private long dateEnd;
    private long dateNs = Timestamps.MISSING;
    private int usualDecimals = 3;

    UsualValues(byte[] text) {
        this.text = text;
    }

    /** Where some text lies, as a value. */
    static long span(int from, int to) {
        return (long) from << Integer.SIZE | (to - from);
    }

    /** Where text ends is for its format to say, so that is not read here. */
    int read(int from, Spelling spelling) {
        return switch (spelling) {
            case INTEGER -> integer(from);
            case POINT_DECIMAL -> decimal(from, '.');
            case COMMA_DECIMAL -> decimal(from, ',');
            case BOOL -> bool(from);
            case UTC_TIME -> time(from);
            case TEXT, OTHER -> NONE;
        };
    }

    private int bool(int from) {
        long word = Bytes.word(text, from);
        value = (int) word == TRUE ? 1 : 0;
        return value == 1 ? from + 4 : (word & 0xff_ffff_ffffL) == FALSE ? from + 5 : NONE;
    }

    private int integer(int from) {
        int first = text[from] == '-' ? from + 1 : from;
        int end = whole(first);
        value = first == from ? value : -value;
        return end;
    }

    /** Many have digits on both sides of the mark and end within one word, which is then read as one number. */
    private int decimal(int from, char mark) {
        long word = Bytes.word(text, from) ^ ZEROS;
        // The first byte may be a sign, which cannot be predicted. Without a branch, it becomes a leading zero.
        long others = nonDigits(word & ~0xffL);
        int point = Bytes.first(others);
        int length = Bytes.first(others & (others - 1));
        int signs = (int) Bytes.matches(text[from], '-') >>> 7 & 1;
        long digits = word & (-1L << (Byte.SIZE * signs));
        if (length == Long.BYTES
                || length == point + 1
                || point == signs
                || (digits & 0xff) > 9
                || text[from + point] != mark
                || (text[from + length] | ' ') == 'e'
                || (text[from + signs] == '0' && point > signs + 1)) {
            return anyDecimal(from, mark);
        }
        long beforePoint = (1L << (Byte.SIZE * point)) - 1;
        long joined = (digits & beforePoint) | ((digits >>> Byte.SIZE) & ~beforePoint);
        double size = Numbers.quotient(number(joined << (Byte.SIZE * (Long.BYTES + 1 - length))), length - point - 1);
        value = Double.doubleToRawLongBits(size) | (long) signs << (Long.SIZE - 1);
        return from + length;
    }

    /** Takes only what any float but an f16 can hold. */
    private int anyDecimal(int from, char mark) {
        int first = text[from] == '-' ? from + 1 : from;
        int point = whole(first);
        int end = point != NONE && text[point] == mark ? digits(point + 1, value) : point;
        if (point == NONE || end == point + 1) {
            return NONE;
        }
        boolean hasExponent = (text[end] | ' ') == 'e';
        double size = hasExponent || end - first > 20 || value < 0
                ? Double.NaN
                : Numbers.quotient(value, Math.max(0, end - point - 1));
        if (Double.isNaN(size)) {
            end = hasExponent ? exponent(end + 1) : end;
            size = end == NONE || end - first > Numbers.LONGEST / 2
                    ? size
                    : NumberInput.parseDouble(
                            new String(text, first, end - first, ISO_8859_1).replace(mark, '.'), true);
        }
        value = Double.doubleToRawLongBits(first == from ? size : -size);
        return size <= Float.MAX_VALUE ? end : NONE;
    }

    private int exponent(int from) {
        int first = text[from] == '-' || text[from] == '+' ? from + 1 : from;
        int end = digits(first, 0);
        return end == first ? NONE : end;
    }

    /** Nineteen digits cannot wrap past the sign. */
    private int whole(int first) {
        int end = digits(first, 0);
        return end == first || end - first > 19 || value < 0 || (text[first] == '0' && end > first + 1) ? NONE : end;
    }

    /** Takes eight at a time, as a branch for each would be mispredicted at the last. */
    private int digits(int from, long before) {
        long sum = before;
        int at = from;
        int count;
        do {
            long word = Bytes.word(text, at) ^ ZEROS;
            count = Bytes.first(nonDigits(word));
            // Two shifts, as one of all 64 bits would do nothing.
            int half = Byte.SIZE / 2 * (Long.BYTES - count);
            sum = sum * POWERS_OF_TEN[count] + number(word << half << half);
            at += count;
        } while (count == Long.BYTES);
        value = sum;
        return at;
    }

    /** The top bit of each byte that is more than nine. It may be wrong after one that is past ASCII. */
    private static long nonDigits(long word) {
        return ((word + DIGIT_LIMITS) | word) & Bytes.HIGH_BITS;
    }

    /** The number whose eight digits are the bytes of a word. */
    private static long number(long digits) {
        long pairs = (digits * (10 << 8 | 1)) >>> 8 & 0x00ff_00ff_00ff_00ffL;
        long fours = (pairs * (100 << 16 | 1)) >>> 16 & 0x0000_ffff_0000_ffffL;
        return (fours * (10_000L << 32 | 1)) >>> 32;
    }

    private int time(int from) {
        if (Bytes.word(text, from) != dateStart || Bytes.word(text, from + 2) != dateEnd) {
            readDate(from);
        }
        long clock = Bytes.word(text, from + 11) ^ CLOCK_ZEROS;
        long pairs = 10 * clock + (clock >>> Byte.SIZE);
        long hour = pairs & 0xff;
        if (dateNs == Timestamps.MISSING
                || (text[from + DATE_BYTES] != 'T' && text[from + DATE_BYTES] != ' ')
                || (((clock + CLOCK_LIMITS) | clock) & Bytes.HIGH_BITS) != 0
                || hour > 23) {
            return NONE;
        }
        int end = from + 19;
        long nanos = 0;
        if (text[end] == '.') {
            end = fraction(end + 1);
            if (end - from - 20 > NANO_DIGITS) {
                return NONE;
            }
            nanos = value * POWERS_OF_TEN[NANO_DIGITS - (end - from - 20)];
        }
        long seconds = hour * 3600 + (pairs >>> 24 & 0xff) * 60 + (pairs >>> 48 & 0xff);
        value = dateNs + seconds * Timestamps.NANOS_PER_SECOND + nanos;
        return value < dateNs ? NONE : text[end] == 'Z' ? end + 1 : end;
    }

    /** Times mostly have as many decimals as the last. Trusting that lets the processor go on before it has counted them. */
    private int fraction(int from) {
        long word = Bytes.word(text, from) ^ ZEROS;
        if (Bytes.first(nonDigits(word)) == usualDecimals) {
            value = number(word << (Byte.SIZE * (Long.BYTES - usualDecimals)));
            return from + usualDecimals;
        }
        int end = digits(from, 0);
        usualDecimals = Math.clamp(end - from, 1, Long.BYTES - 1);
        return end;
    }

    /** Rows in a run mostly share their date. */
    private void readDate(int from) {
        dateStart = Bytes.word(text, from);
        dateEnd = Bytes.word(text, from + 2);
        dateNs = Timestamps.parse(new String(text, from, DATE_BYTES, ISO_8859_1), ZoneOffset.UTC);
    }
}
