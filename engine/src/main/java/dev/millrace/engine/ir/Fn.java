package dev.millrace.engine.ir;

/**
 * The element-wise primitives. None of them fails: integers wrap, and an integer divided by zero is zero. Arithmetic
 * takes operands of one type among i32, i64, f32 and f64; the narrower types are only cast, selected and moved.
 */
public enum Fn {
    ADD,
    SUB,
    MUL,
    /** Floats only. */
    DIV,
    /** {@code a * b + c} with one rounding, on floats. */
    FMA,
    NEG,
    ABS,
    SQRT,
    /** NaN spreads. */
    MIN,
    /** NaN spreads. */
    MAX,
    /** Integers only. */
    FLOOR_DIV,
    /** The remainder with the sign of the divisor. */
    MOD,
    POW,
    ATAN2,
    /** To the nearest whole number, and to the even one on a tie. */
    RINT,
    EXP,
    LOG,
    LOG1P,
    SIN,
    COS,
    TANH,
    ERF,
    /** Like the other comparisons, it also takes strings, which it orders by code point. */
    LT,
    LE,
    EQ,
    NE,
    /** Like the next three, bitwise on integers and logical on bools. */
    AND,
    OR,
    XOR,
    NOT,
    SHIFT_LEFT,
    /** Keeps the sign. */
    SHIFT_RIGHT,
    /** The second operand where the first holds, and otherwise the third. */
    SELECT,
    /** As Java casts: a float saturates at 32 or 64 bits, and integers are cut. Never to bool. */
    CAST,
    /** Between a float and the integer of its width. */
    BITCAST;

    public boolean isComparison() {
        return this == LT || this == LE || this == EQ || this == NE;
    }
}
