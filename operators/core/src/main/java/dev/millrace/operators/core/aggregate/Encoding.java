package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;

/** How a column's values stand in a word. */
enum Encoding {
    FLOAT,
    INTEGER,

    /** A timestamp, or the handle of a string in {@link Texts}. */
    OPTIONAL;

    static Encoding of(DType type) {
        return type.isFloat() ? FLOAT : type.isNumeric() ? INTEGER : OPTIONAL;
    }

    /** The type in which the IR reads and writes a column. */
    static DType carrier(DType type) {
        return type.isNumeric() ? type : DType.I64;
    }

    Node word(Node value) {
        return this == FLOAT ? value.cast(DType.F64).bitcast(DType.I64) : value.cast(DType.I64);
    }

    Node value(Node word, DType type) {
        return type == DType.BOOL
                ? word.ne(word.like(0))
                : (this == FLOAT ? word.bitcast(DType.F64) : word).cast(carrier(type));
    }

    /** One node where there is a value, and another where it is missing. */
    Node unlessMissing(Node value, Node present, Node otherwise) {
        return switch (this) {
            case FLOAT -> value.cast(DType.F64).eq(value.cast(DType.F64)).select(present, otherwise);
            case INTEGER -> present;
            case OPTIONAL -> value.ne(missingWord()).select(present, otherwise);
        };
    }

    /** An integer that sorts as the value in a word does. It is its own inverse. */
    Node sortable(Node word) {
        Node sign = word.apply(Fn.SHIFT_RIGHT, word.like(Long.SIZE - 1));
        return this == FLOAT ? word.apply(Fn.XOR, sign.and(Node.ofLong(DType.I64, Long.MAX_VALUE))) : word;
    }

    Node missingWord() {
        return Node.ofLong(DType.I64, missing());
    }

    long missing() {
        return this == FLOAT ? Double.doubleToRawLongBits(Double.NaN) : Timestamps.MISSING;
    }
}
