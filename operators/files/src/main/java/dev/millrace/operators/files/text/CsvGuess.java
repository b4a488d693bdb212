package dev.millrace.operators.files.text;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.error.PipelineException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;

/** What the cells of one CSV column could all be. */
final class CsvGuess {
    private static final long EXACT_IN_F64 = 1L << 53;

    private static final List<String> TOTALS = List.of("total", "totals", "grand total", "subtotal", "sum");

    final Likeness likeness = new Likeness();

    private final Numbers numbers;
    private final boolean declared;

    /** The widest kind so far under each decimal mark. */
    private Numbers.Kind withPoint = Numbers.Kind.INTEGER;

    private Numbers.Kind withComma = Numbers.Kind.INTEGER;
    private boolean bools = true;
    private boolean times = true;
    private boolean anyValue;
    private boolean anyMissing;
    private boolean anyMissingWord;
    private boolean anyHuge;
    private boolean anyPastLong;
    private String firstMarked = "";
    private String firstMarkedPlace = "";

    /** For a {@code declared} column only the decimal mark is in question, and its bad cells are passed over. */
    CsvGuess(Numbers numbers, boolean declared) {
        this.numbers = numbers;
        this.declared = declared;
    }

    void observe(Chars text, CsvRows rows) {
        likeness.observe(text.trim());
        if (text.isMissing()) {
            anyMissing = true;
            anyMissingWord |= text.length > 0 && !text.is("nan");
            return;
        }
        // A spreadsheet's sums must not pass for data. Their label leaves the column as it is, and so makes a bad row.
        if (anyValue
                && (times || withPoint != Numbers.Kind.NONE)
                && TOTALS.stream().anyMatch(text::is)) {
            return;
        }
        anyValue = true;
        bools = bools && (text.is("true") || text.is("false"));
        times = times && Timestamps.parse(text, ZoneOffset.UTC) != Timestamps.MISSING;
        Numbers.Kind point = withPoint == Numbers.Kind.NONE ? withPoint : scan(text, '.', rows);
        boolean plain = point != Numbers.Kind.NONE && !numbers.isMarked();
        Numbers.Kind comma = withComma == Numbers.Kind.NONE ? withComma : plain ? point : scan(text, ',', rows);
        if (!declared || point != Numbers.Kind.NONE || comma != Numbers.Kind.NONE) {
            withPoint = wider(withPoint, point);
            withComma = wider(withComma, comma);
        }
    }

    /** The spelling of the cells that can tell no more, beyond what {@link #observeUsual} takes from them. */
    Spelling usual() {
        if (withPoint == Numbers.Kind.NONE && withComma == Numbers.Kind.NONE) {
            if (times || bools) {
                return times ? Spelling.UTC_TIME : Spelling.BOOL;
            }
            return likeness.isSettled() ? Spelling.TEXT : Spelling.OTHER;
        }
        if (withPoint == Numbers.Kind.FLOAT && withComma == Numbers.Kind.NONE) {
            return Spelling.POINT_DECIMAL;
        }
        if (withComma == Numbers.Kind.FLOAT && withPoint == Numbers.Kind.NONE) {
            return Spelling.COMMA_DECIMAL;
        }
        return bools || times ? Spelling.OTHER : Spelling.INTEGER;
    }

    /** Takes what a cell of the usual spelling was read as. It matters only if the column turns out to hold integers. */
    void observeUsual(long value) {
        anyHuge |= value > EXACT_IN_F64 || value < -EXACT_IN_F64;
    }

    private Numbers.Kind scan(Chars text, char decimal, CsvRows rows) {
        Numbers.Kind kind = numbers.scan(text, decimal);
        if (kind == Numbers.Kind.NONE || (numbers.isZeroLed() && !declared)) {
            return Numbers.Kind.NONE;
        }
        if (numbers.isMarked() && firstMarked.isEmpty()) {
            firstMarked = text.toString();
            firstMarkedPlace = rows.place();
        }
        if (kind == Numbers.Kind.INTEGER) {
            anyPastLong |= !numbers.fitsLong();
            observeUsual(numbers.toLong());
        }
        return kind;
    }

    private static Numbers.Kind wider(Numbers.Kind a, Numbers.Kind b) {
        return a.compareTo(b) >= 0 ? a : b;
    }

    /** The mark that this column shows beyond doubt, if any. Dots alone show no comma: they may be an IP address. */
    Optional<Decimal> evidence() {
        if (withComma == Numbers.Kind.NONE) {
            return withPoint == Numbers.Kind.NONE ? Optional.empty() : Optional.of(Decimal.POINT);
        }
        return withPoint == Numbers.Kind.NONE && withComma == Numbers.Kind.FLOAT
                ? Optional.of(Decimal.COMMA)
                : Optional.empty();
    }

    /** The type under a decimal mark, or an error where that is undecided and matters. */
    DType type(Decimal decimal) {
        if (!anyValue) {
            return anyMissingWord ? DType.STRING : DType.F64;
        }
        if (bools || times) {
            return bools ? DType.BOOL : DType.TIMESTAMP;
        }
        boolean undecided =
                decimal == Decimal.UNKNOWN || (decimal == Decimal.LIKELY_POINT && firstMarked.contains(","));
        if (undecided && !firstMarked.isEmpty() && withPoint != Numbers.Kind.NONE && withComma != Numbers.Kind.NONE) {
            throw new PipelineException(firstMarkedPlace + ": " + Decimal.ambiguity(firstMarked));
        }
        // Digits that a float would round are kept: as text past i64, and as i64 despite a blank.
        return switch (decimal == Decimal.COMMA ? withComma : withPoint) {
            case INTEGER -> anyPastLong ? DType.STRING : anyMissing && !anyHuge ? DType.F64 : DType.I64;
            case FLOAT -> DType.F64;
            case NONE -> DType.STRING;
        };
    }
}
