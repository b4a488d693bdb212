package dev.millrace.engine.expr;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Node;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Every function and operator, with its parameters and the family that lowers it. */
final class Functions {
    /** A parameter that ends in {@code ?} may be left out, and {@code *} stands for any number of them. */
    private record Definition(List<String> parameters, boolean elementwise, Function<Args, Node> lower) {}

    private static final Map<String, Definition> DEFINITIONS = new HashMap<>();

    static {
        define("x y", true, MathFunctions::operator, "+ - * / // % ** atan2");
        define(
                "x",
                true,
                MathFunctions::unary,
                "abs sign floor ceil sqrt exp log log2 log10 log1p sin cos tanh erf sigmoid relu gelu");
        define("x", true, MathFunctions::unary, List.of(Syntax.NEGATE));
        define("x decimals?", true, MathFunctions::unary, "round");
        define("x", true, MathFunctions::cast, "bool i8 u8 i16 i32 i64 f16 f32 f64 timestamp");
        define("x y", true, LogicFunctions::lower, "< <= > >= == != in and or minimum maximum");
        define("x", true, LogicFunctions::lower, "not isnan");
        define("x min? max?", true, LogicFunctions::lower, "clip");
        define("condition x y", true, LogicFunctions::lower, "where");
        define("x axis? keepdims?", false, Reductions::lower, "sum mean min max norm argmax argmin any all median");
        define("x q axis? keepdims?", false, Reductions::lower, "quantile");
        define("x axis? ddof? keepdims?", false, Reductions::lower, "var std");
        define("x shape", false, ShapeFunctions::lower, "reshape");
        define("x axes?", false, ShapeFunctions::lower, "transpose");
        define("parts axis?", false, ShapeFunctions::lower, "concat stack");
        define("*", false, ShapeFunctions::lower, Syntax.LIST);
        define("*", false, Indexing::lower, Syntax.INDEX);
        define("x y", false, Products::matmul, "@");
        define("x taps", false, Products::convolve, "convolve");
        define("n", false, SignalFunctions::hann, "hann");
        define("n", false, SignalFunctions::arange, "arange");
        define("x", false, SignalFunctions::alongLastAxis, "softmax cumsum");
        define("x n?", false, SignalFunctions::spectrum, "rfft power_spectrum");
        define("x", false, SignalFunctions::envelope, "envelope");
        define("sr n_fft n_mels fmin? fmax?", false, MelBank::lower, "mel");
        define("order hz btype? fs?", false, Butterworth::lower, "butter");
        define("boxes scores iou k", false, Suppression::lower, "nms");
        define("t zone?", true, CalendarFunctions::lower, "hour dayofweek");
        define("x k", false, SignalFunctions::greatest, "topk argtopk");
        define("x size", false, Resize::lower, "resize");
    }

    private Functions() {}

    private static void define(String parameters, boolean elementwise, Function<Args, Node> lower, String names) {
        define(parameters, elementwise, lower, List.of(names.split(" ")));
    }

    private static void define(String parameters, boolean elementwise, Function<Args, Node> lower, List<String> names) {
        names.forEach(
                name -> DEFINITIONS.put(name, new Definition(List.of(parameters.split(" ")), elementwise, lower)));
    }

    static Value lower(Expr.Call call, Function<Expr, Value> lowerOperand) {
        if (call.function().equals(Syntax.NONE)) {
            throw new PipelineException("None is not a value; a missing float is nan");
        }
        Definition definition = DEFINITIONS.get(call.function());
        if (definition == null) {
            throw Messages.unknown(
                    "function",
                    call.function(),
                    DEFINITIONS.keySet().stream()
                            .filter(name -> name.matches("\\w+"))
                            .sorted()
                            .toList());
        }
        try {
            Args args = new Args(
                    call.function(), bind(call, definition.parameters()), definition.elementwise(), lowerOperand);
            return args.result(definition.lower().apply(args));
        } catch (PipelineException problem) {
            throw new PipelineException("in " + subject(call.function()) + ": " + problem.getMessage());
        }
    }

    private static String subject(String function) {
        return switch (function) {
            case Syntax.LIST -> "a list";
            case Syntax.INDEX -> "an index";
            default -> "'" + function + "'";
        };
    }

    private static Map<String, Expr> bind(Expr.Call call, List<String> parameters) {
        Map<String, Expr> given = new LinkedHashMap<>();
        if (parameters.contains("*")) {
            call.arguments().forEach(argument -> given.put(String.valueOf(given.size()), argument));
            return given;
        }
        List<String> names =
                parameters.stream().map(parameter -> parameter.replace("?", "")).toList();
        if (call.arguments().size() > names.size()) {
            throw new PipelineException("takes (" + String.join(", ", names) + "), but got "
                    + call.arguments().size() + " arguments");
        }
        call.arguments().forEach(argument -> given.put(names.get(given.size()), argument));
        call.keywords().forEach((keyword, argument) -> {
            if (!names.contains(keyword)) {
                throw Messages.unknown("keyword", keyword, names);
            }
            if (given.put(keyword, argument) != null) {
                throw new PipelineException("'" + keyword + "' is given twice");
            }
        });
        for (String parameter : parameters) {
            if (!parameter.endsWith("?") && !given.containsKey(parameter)) {
                throw new PipelineException(
                        "takes (" + String.join(", ", names) + "), but '" + parameter + "' is missing");
            }
        }
        return given;
    }
}
