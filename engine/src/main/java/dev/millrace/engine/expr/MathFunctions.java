package dev.millrace.engine.expr;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import java.util.List;
import java.util.Locale;

/** Arithmetic, element-wise mathematics and casts. */
final class MathFunctions {
    private MathFunctions() {}

    static Node operator(Args args) {
        List<Value> both = args.values("x", "y");
        String operator = args.function();
        if ((operator.equals("+") || operator.equals("-"))
                && both.stream().anyMatch(value -> value.element() == DType.TIMESTAMP)) {
            return TimeFunctions.addOrSubtract(operator.equals("-"), both.get(0), both.get(1), args.checked());
        }
        DType type = operator.equals("atan2") ? Promotion.floating(both) : Promotion.arithmetic(both);
        if (operator.equals("/") && !type.isFloat()) {
            type = DType.F64;
        }
        Node x = both.get(0).node().cast(type);
        Node y = both.get(1).node().cast(type);
        Checked checked = args.checked();
        return switch (operator) {
            case "+" -> checked.add(x, y);
            case "-" -> checked.sub(x, y);
            case "*" -> checked.mul(x, y);
            case "/" -> x.div(y);
            case "//" -> type.isFloat() ? floorOfQuotient(x, y) : checked.divide(Fn.FLOOR_DIV, x, y);
            case "%" -> checked.divide(Fn.MOD, x, y);
            case "**" -> checked.pow(x, y);
            default -> x.apply(Fn.ATAN2, y);
        };
    }

    static Node unary(Args args) {
        return switch (args.function()) {
            case Syntax.NEGATE, "abs", "sign", "relu", "floor", "ceil", "round" ->
                keepingIntegers(args, args.numbers("x"));
            default -> onFloats(args.function(), args.floats("x"));
        };
    }

    private static Node keepingIntegers(Args args, Node x) {
        return switch (args.function()) {
            case Syntax.NEGATE -> args.checked().flip(Fn.NEG, x);
            case "abs" -> args.checked().flip(Fn.ABS, x);
            case "sign" -> x.gt(x.like(0)).select(x.like(1), x.lt(x.like(0)).select(x.like(-1), x.abs()));
            case "relu" -> x.atLeast(x.like(0));
            case "floor" -> floor(x);
            case "ceil" -> x.element().isFloat() ? floor(x.neg()).neg() : x;
            default -> round(x, args.integer("decimals", 0));
        };
    }

    private static Node floor(Node x) {
        if (!x.element().isFloat()) {
            return x;
        }
        Node nearest = x.apply(Fn.RINT);
        return nearest.gt(x).select(nearest.sub(x.like(1)), nearest);
    }

    /** The rounded quotient may reach a whole number that the exact one does not, which the rest shows: 1 // 0.1 is 9. */
    private static Node floorOfQuotient(Node x, Node y) {
        Node zero = x.like(0);
        Node guess = floor(x.div(y));
        Node rest = guess.eq(zero).select(x, guess.neg().fma(y, x));
        Node overshoots = y.gt(zero).select(rest.lt(zero), rest.gt(zero));
        Node isUndefined = x.abs().eq(x.like(Double.POSITIVE_INFINITY)).and(y.ne(zero));
        return isUndefined.select(x.like(Double.NaN), overshoots.select(guess.sub(x.like(1)), guess));
    }

    private static Node round(Node x, int decimals) {
        if (!x.element().isFloat()) {
            if (decimals < 0) {
                throw new PipelineException("negative 'decimals' need floats; cast the integers first");
            }
            return x;
        }
        Node scale = x.like(Math.pow(10, Math.abs(decimals)));
        if (decimals <= 0) {
            return decimals == 0
                    ? x.apply(Fn.RINT)
                    : x.div(scale).apply(Fn.RINT).mul(scale);
        }
        Node scaled = x.mul(scale);
        return scaled.abs()
                .lt(x.like(Double.POSITIVE_INFINITY))
                .select(scaled.apply(Fn.RINT).div(scale), x);
    }

    private static Node onFloats(String function, Node x) {
        Node one = x.like(1);
        return switch (function) {
            case "log2" -> logarithm(x, 2);
            case "log10" -> logarithm(x, 10);
            case "sigmoid" -> one.div(one.add(x.neg().apply(Fn.EXP)));
            case "gelu" -> x.mul(0.5).mul(one.add(x.mul(Math.sqrt(0.5)).apply(Fn.ERF)));
            default -> x.apply(Fn.valueOf(function.toUpperCase(Locale.ROOT)));
        };
    }

    /** A result within two roundings of a whole number becomes it, so that {@code floor(log10(1000))} is 3. */
    private static Node logarithm(Node x, int base) {
        Node scaled = x.apply(Fn.LOG).mul(1 / Math.log(base));
        Node whole = scaled.apply(Fn.RINT);
        double rounding = x.element() == DType.F32 ? Math.ulp(1f) : Math.ulp(1d);
        return scaled.sub(whole).abs().le(whole.abs().mul(1.5 * rounding)).select(whole, scaled);
    }

    static Node cast(Args args) {
        Value x = args.value("x");
        DType to = DType.parse(args.function());
        args.fixType();
        if (x.element() == DType.TIMESTAMP || to == DType.TIMESTAMP) {
            return TimeFunctions.cast(x, to, args.checked());
        }
        if (x.element() == DType.STRING) {
            throw new PipelineException("a string cannot be cast; give the column's type in the source's schema");
        }
        return args.checked().cast(x.node(), to, Fault.CAST);
    }
}
