package dev.millrace.engine.expr;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import java.util.List;

/** Comparisons, and the functions that choose between values. */
final class LogicFunctions {
    private LogicFunctions() {}

    static Node lower(Args args) {
        return switch (args.function()) {
            case "not" -> args.condition("x").not();
            case "isnan" -> isMissing(args.value("x").node());
            case "and", "or" -> connect(args);
            case "where" -> where(args);
            case "in" -> contains(args);
            case "minimum", "maximum" -> bound(args.function().equals("maximum"), args.value("x"), args.value("y"));
            case "clip" -> clip(args);
            default -> compare(args.function(), args.value("x"), args.value("y"));
        };
    }

    static Node isMissing(Node x) {
        if (x.element() == DType.STRING) {
            throw new PipelineException("a string is never NaN; a missing one equals ''");
        }
        Node wide = x.cast(Promotion.widen(x.element()));
        return x.element() == DType.TIMESTAMP ? TimeFunctions.isMissing(x) : wide.ne(wide);
    }

    private static Node connect(Args args) {
        Node x = args.condition("x");
        args.fixType();
        return args.function().equals("and")
                ? x.and(Args.bool(args.valueWhere("y", x)))
                : x.or(Args.bool(args.valueWhere("y", x.not())));
    }

    private static Node where(Args args) {
        Node condition = args.condition("condition");
        Value x = args.valueWhere("x", condition);
        Value y = args.valueWhere("y", condition.not());
        DType type = Promotion.common(List.of(x, y));
        return condition.select(Promotion.convert(x, type), Promotion.convert(y, type));
    }

    private static Node compare(String operator, Value left, Value right) {
        DType type = Promotion.common(List.of(left, right));
        Node x = Promotion.convert(left, type).cast(Promotion.widen(type));
        Node y = Promotion.convert(right, type).cast(Promotion.widen(type));
        Node holds = switch (operator) {
            case "<" -> x.lt(y);
            case "<=" -> x.le(y);
            case ">" -> y.lt(x);
            case ">=" -> y.le(x);
            case "==" -> x.eq(y);
            default -> x.ne(y);
        };
        if (type != DType.TIMESTAMP) {
            return holds;
        }
        Node missing = TimeFunctions.isMissing(x).or(TimeFunctions.isMissing(y));
        return operator.equals("!=") ? holds.or(missing) : holds.and(missing.not());
    }

    private static Node contains(Args args) {
        Value x = args.value("x");
        if (Syntax.is(args.expr("y"), Syntax.LIST)) {
            return args.entries("y").stream()
                    .map(entry -> compare("==", x, entry))
                    .reduce(Node::or)
                    .orElse(Node.ofLong(DType.BOOL, 0));
        }
        Value among = args.value("y");
        if (among.shape().rank() != 1 || !among.faults().toMap().isEmpty()) {
            throw new PipelineException("needs a list or a vector on its right, as in x in [1, 2]");
        }
        int rank = x.shape().rank();
        Node matches = compare("==", new Value(Views.expand(x.node(), rank), x.weak(), x.faults()), among);
        return matches.cast(DType.I32).reduce(Fn.MAX, rank, rank + 1).gt(Node.ofLong(DType.I32, 0));
    }

    private static Node clip(Args args) {
        Value x = args.value("x");
        Value raised = args.has("min") ? args.result(bound(true, x, args.value("min"))) : x;
        return args.has("max") ? bound(false, raised, args.value("max")) : raised.node();
    }

    private static Node bound(boolean greater, Value left, Value right) {
        DType type = Promotion.common(List.of(left, right));
        Node x = Promotion.convert(left, type).cast(Promotion.widen(type));
        Node y = Promotion.convert(right, type).cast(Promotion.widen(type));
        if (type == DType.STRING) {
            return (greater ? x.lt(y) : y.lt(x)).select(y, x);
        }
        Node chosen = greater ? x.atLeast(y) : x.atMost(y);
        if (type == DType.TIMESTAMP) {
            return TimeFunctions.orMissing(TimeFunctions.isMissing(x).or(TimeFunctions.isMissing(y)), chosen);
        }
        return narrow(chosen, type);
    }

    /** Takes a value that was widened back to the type it is known to fit. */
    static Node narrow(Node wide, DType type) {
        return type == DType.BOOL ? wide.ne(wide.like(0)) : wide.cast(type);
    }
}
