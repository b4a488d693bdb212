package dev.millrace.lanes.cuda.code;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.ir.Fn;
import java.util.List;
import java.util.Locale;

/** Spells types, constants and the element-wise primitives in C. An f16 is held as the f32 of the same value. */
final class Scalars {
    private Scalars() {}

    static String type(DType type) {
        return type == DType.F16 ? "f32" : storedType(type);
    }

    static String storedType(DType type) {
        return switch (type) {
            case BOOL -> "u8";
            case F16 -> "i16";
            case TIMESTAMP, STRING -> "i64";
            default -> type.toString();
        };
    }

    static String literal(Tensor value) {
        DType type = value.type().element();
        return type.isFloat()
                ? literal(type, value.getDouble(0))
                : "(%s) 0x%xULL".formatted(type(type), value.getLong(0));
    }

    static String literal(DType type, double value) {
        return "(" + type(type) + ") "
                + (Double.isFinite(value)
                        ? Double.toString(value)
                        : "__int_as_float(0x%x)".formatted(Float.floatToIntBits((float) value)));
    }

    /** The result is to be assigned to a variable of its type, which cuts an integer to size. */
    static String apply(Fn fn, DType from, DType to, List<String> operands) {
        String form = switch (fn) {
            case LT -> "%s < %s";
            case LE -> "%s <= %s";
            case EQ -> "%s == %s";
            case NE -> "%s != %s";
            case SELECT -> "%s ? %s : %s";
            case MIN -> "least(%s, %s)";
            case MAX -> "greatest(%s, %s)";
            case CAST -> cast(from, to);
            case BITCAST -> bitcast(from, to);
            default -> from.isFloat() ? onFloats(fn) : onIntegers(fn, from);
        };
        return form.formatted(operands.toArray());
    }

    private static String onFloats(Fn fn) {
        return switch (fn) {
            case ADD -> "%s + %s";
            case SUB -> "%s - %s";
            case MUL -> "%s * %s";
            case DIV -> "%s / %s";
            case FMA -> "fma(%s, %s, %s)";
            case NEG -> "-%s";
            case ABS -> "fabs(%s)";

            case MOD -> "floor_mod(%s, %s)";
            case POW -> "pow(%s, %s)";
            case ATAN2 -> "atan2(%s, %s)";
            case SQRT, RINT, EXP, LOG, LOG1P, SIN, COS, TANH, ERF -> fn.name().toLowerCase(Locale.ROOT) + "(%s)";
            default -> throw new IllegalArgumentException(fn + " does not take floats");
        };
    }

    /** C leaves signed overflow undefined, so whatever can wrap is done without a sign. */
    private static String onIntegers(Fn fn, DType type) {
        String shift = "(%s & " + (type.bytes() * Byte.SIZE - 1) + ")";
        return switch (fn) {
            case ADD -> "(u64) %s + (u64) %s";
            case SUB -> "(u64) %s - (u64) %s";
            case MUL -> "(u64) %s * (u64) %s";
            case NEG -> "-(u64) %s";
            case ABS -> "%1$s < 0 ? -(u64) %1$s : (u64) %1$s";
            case FLOOR_DIV -> "int_div(%s, %s)";
            case MOD -> "int_mod(%s, %s)";
            case POW -> "int_pow(%s, %s)";
            case AND -> "%s & %s";
            case OR -> "%s | %s";
            case XOR -> "%s ^ %s";
            case NOT -> type == DType.BOOL ? "!%s" : "~%s";
            case SHIFT_LEFT -> "(u64) %s << " + shift;
            case SHIFT_RIGHT -> "%s >> " + shift;
            default -> throw new IllegalArgumentException(fn + " does not take " + type);
        };
    }

    private static String cast(DType from, DType to) {
        if (to == DType.F16) {
            return "from_half(to_half((f32) %s))";
        }
        if (from.isFloat() && !to.isFloat()) {
            return to.bytes() == Long.BYTES ? "to_i64(%s)" : "to_i32(%s)";
        }
        return "%s";
    }

    private static String bitcast(DType from, DType to) {
        return switch (from.isFloat() ? from : to) {
            case F16 -> from.isFloat() ? "to_half(%s)" : "from_half(%s)";
            case F32 -> from.isFloat() ? "__float_as_int(%s)" : "__int_as_float(%s)";
            case F64 -> from.isFloat() ? "__double_as_longlong(%s)" : "__longlong_as_double(%s)";
            default -> "%s";
        };
    }
}
