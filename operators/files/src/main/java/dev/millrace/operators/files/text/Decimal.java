package dev.millrace.operators.files.text;

import dev.millrace.engine.error.Messages;

/** How a column marks its decimals. */
enum Decimal {
    POINT,
    COMMA,
    /** Either, with {@code 1.234} read as a decimal and {@code 1,234} refused as ambiguous. */
    LIKELY_POINT,
    /** Either, with both {@code 1.234} and {@code 1,234} refused as ambiguous. */
    UNKNOWN;

    static String ambiguity(String value) {
        return Messages.quote(value)
                + " is ambiguous, as its mark may group thousands or start the decimals; set decimal: '.' or decimal: ','";
    }
}
