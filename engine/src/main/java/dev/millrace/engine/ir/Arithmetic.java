package dev.millrace.engine.ir;

import dev.millrace.engine.data.DType;

/** The element-wise primitives on single numbers. Kernels call the ones that have no instruction. */
public final class Arithmetic {
    private Arithmetic() {}

    static double onFloats(Fn fn, DType type, double a, double b, double c) {
        return switch (fn) {
            case ADD -> a + b;
            case SUB -> a - b;
            case MUL -> a * b;
            case DIV -> a / b;
            case FMA -> type == DType.F32 ? Math.fma((float) a, (float) b, (float) c) : Math.fma(a, b, c);
            case NEG -> -a;
            case ABS -> Math.abs(a);
            case SQRT -> Math.sqrt(a);
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case MOD -> mod(a, b);
            case POW -> pow(a, b);
            case ATAN2 -> Math.atan2(a, b);
            case RINT -> Math.rint(a);
            case EXP -> Math.exp(a);
            case LOG -> Math.log(a);
            case LOG1P -> Math.log1p(a);
            case SIN -> Math.sin(a);
            case COS -> Math.cos(a);
            case TANH -> Math.tanh(a);
            case ERF -> erf(a);
            default -> throw new IllegalArgumentException(fn + " does not take " + type);
        };
    }

    static long onIntegers(Fn fn, DType type, long a, long b) {
        int shift = (int) b & (type.bytes() * 8 - 1);
        return switch (fn) {
            case ADD -> a + b;
            case SUB -> a - b;
            case MUL -> a * b;
            case NEG -> -a;
            case ABS -> a < 0 ? -a : a;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case FLOOR_DIV -> floorDiv(a, b);
            case MOD -> mod(a, b);
            case POW -> pow(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            case NOT -> type == DType.BOOL ? 1 - a : ~a;
            case SHIFT_LEFT -> a << shift;
            case SHIFT_RIGHT -> a >> shift;
            default -> throw new IllegalArgumentException(fn + " does not take " + type);
        };
    }

    public static long floorDiv(long a, long b) {
        return b == 0 ? 0 : Math.floorDiv(a, b);
    }

    public static long mod(long a, long b) {
        return b == 0 ? 0 : Math.floorMod(a, b);
    }

    public static double mod(double a, double b) {
        double quotient = Math.floor(a / b);
        // A small floored quotient is at most one too large, so it gives the rest without a slow exact division.
        double rest = Math.abs(quotient) < 0x1p52 && Double.isFinite(b) ? Math.fma(-quotient, b, a) : a % b;
        return rest == 0 ? Math.copySign(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
    }

    public static long pow(long base, long exponent) {
        long result = 1;
        long square = base;
        for (long bits = exponent; bits > 0; bits >>= 1) {
            result *= (bits & 1) == 1 ? square : 1;
            square *= square;
        }
        return result;
    }

    /** As in C and NumPy, which give 1 in two cases where Java gives NaN. */
    public static double pow(double base, double exponent) {
        return base == 1 || (base == -1 && Double.isInfinite(exponent)) ? 1 : Math.pow(base, exponent);
    }

    public static double erf(double x) {
        return ErrorFunction.of(x);
    }
}
