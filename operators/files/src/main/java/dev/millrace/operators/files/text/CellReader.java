package dev.millrace.operators.files.text;

import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Elements;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.error.Messages;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Turns the text of a cell into an element. It has one thread. */
final class CellReader {
    private static final int MOST_DIGITS = 30;

    private final Numbers numbers = new Numbers();

    /** Writes a {@link UsualValues#value} that was read from some text, and says whether its column can hold it. */
    static boolean store(long value, byte[] text, TextColumn column, ColumnBuilder to, long index) {
        DType type = column.type().element();
        switch (type) {
            case STRING -> storeText(value, text, to, index);
            case F16, F32, F64 -> to.setDouble(index, Double.longBitsToDouble(value));
            case TIMESTAMP -> {
                to.setLong(index, value * Math.max(1, column.time().unitNs()));
                return Math.abs(value) <= column.time().mostUnits();
            }
            case BOOL, I8, U8, I16, I32, I64 -> {
                to.setLong(index, value);
                return type.holds(value);
            }
        }
        return true;
    }

    static void storeText(long span, byte[] text, ColumnBuilder to, long row) {
        to.setString((int) row, text, (int) (span >>> Integer.SIZE), (int) span);
    }

    /** Writes the element at an index, and gives null; or says what is wrong with the cell. */
    @Nullable
    String read(Chars text, TextColumn column, ColumnBuilder to, long index) {
        DType type = column.type().element();
        if (type == DType.STRING) {
            to.setString((int) index, text);
            return null;
        }
        String problem = text.trim().isMissing()
                ? missing(type, to, index)
                : switch (type) {
                    case BOOL -> bool(text, to, index);
                    case TIMESTAMP ->
                        column.time().unitNs() > 0
                                ? number(text, column, to, index)
                                : time(text, column.time(), to, index);
                    default -> number(text, column, to, index);
                };
        return problem == null ? null : "in the column " + Messages.quote(column.name()) + ", " + problem;
    }

    private static @Nullable String missing(DType type, ColumnBuilder to, long index) {
        return to.setMissing(index, 1)
                ? null
                : "a value is missing, which " + type + " cannot hold; a float column can";
    }

    private static @Nullable String bool(Chars text, ColumnBuilder to, long index) {
        boolean holds = text.is("true") || text.is("1");
        to.setLong(index, holds ? 1 : 0);
        return holds || text.is("false") || text.is("0") ? null : isNot(text, "true or false");
    }

    private static @Nullable String time(Chars text, TimeFormat format, ColumnBuilder to, long index) {
        long nanos = format.parse(text);
        to.setLong(index, nanos);
        return nanos == Timestamps.MISSING ? isNot(text, format.toString()) : null;
    }

    private @Nullable String number(Chars text, TextColumn column, ColumnBuilder to, long index) {
        Decimal decimal = column.decimal();
        Numbers.Kind kind = numbers.scan(text, decimal == Decimal.COMMA ? ',' : '.');
        boolean undecided =
                decimal == Decimal.UNKNOWN || (decimal == Decimal.LIKELY_POINT && kind != Numbers.Kind.FLOAT);
        if (undecided && (kind == Numbers.Kind.NONE || numbers.isMarked())) {
            Numbers.Kind withComma = numbers.scan(text, ',');
            if (kind != Numbers.Kind.NONE && withComma != Numbers.Kind.NONE) {
                return Decimal.ambiguity(text.toString());
            }
            kind = kind == Numbers.Kind.NONE ? withComma : numbers.scan(text, '.');
        }
        DType type = column.type().element();
        if (kind == Numbers.Kind.NONE) {
            return isNot(text, "a number");
        }
        if (type.isFloat()) {
            double value = numbers.toDouble();
            to.setDouble(index, value);
            boolean overflows = Math.abs(value) > 65_504
                    && !numbers.isInfinite()
                    && Double.isInfinite(Elements.getDouble(to.data(), type, index));
            return overflows ? Messages.quote(text.toString()) + " does not fit " + type : null;
        }
        long scale = type == DType.TIMESTAMP ? column.time().unitNs() : 1;
        try {
            long value = kind == Numbers.Kind.INTEGER && numbers.fitsLong()
                    ? Math.multiplyExact(numbers.toLong(), scale)
                    : exactly(scale, type);
            to.setLong(index, value);
            return type.holds(value) ? null : Messages.quote(text.toString()) + " does not fit " + type;
        } catch (ArithmeticException | NumberFormatException _) {
            return isNot(text, type == DType.TIMESTAMP ? column.time().toString() : "a whole number that fits " + type);
        }
    }

    /** Takes {@code 3.0} and {@code 1e3} as integers. Only a time may be rounded, to nanoseconds. */
    private long exactly(long scale, DType type) {
        BigDecimal value = numbers.toDecimal();
        if (numbers.isInfinite() || Math.abs((long) value.scale()) > MOST_DIGITS) {
            throw new ArithmeticException("out of range");
        }
        return value.multiply(BigDecimal.valueOf(scale))
                .setScale(0, type == DType.TIMESTAMP ? RoundingMode.HALF_EVEN : RoundingMode.UNNECESSARY)
                .longValueExact();
    }

    private static String isNot(Chars text, String expected) {
        return Messages.quote(text.toString()) + " is not " + expected;
    }
}
