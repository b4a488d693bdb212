package dev.millrace.operators.onnx.lowering;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import java.util.List;

/** The element-wise operators that need more than one formula. */
final class Pointwise {
    private Pointwise() {}

    /** A formula whose {@code y} is the attribute {@code alpha}, and whose {@code z} is {@code beta}. */
    static Node activation(Operation op, String formula, double alpha) {
        Node x = widen(op.input(0));
        return op.elementwise(formula, x, x.like(op.number("alpha", alpha)), x.like(op.number("beta", 0.5)));
    }

    static Node gelu(Operation op) {
        return op.elementwise(
                op.text("approximate", "none").equals("tanh")
                        ? "0.5 * x * (1 + tanh(0.7978845608028654 * (x + 0.044715 * x ** 3)))"
                        : "gelu(x)",
                op.input(0));
    }

    static Node clip(Operation op) {
        return bound(op, bound(op, op.input(0), "min", 1, "maximum(x, y)"), "max", 2, "minimum(x, y)");
    }

    private static Node bound(Operation op, Node x, String attribute, int input, String formula) {
        return op.optional(input)
                .or(() -> op.attribute(attribute).map(limit -> x.like(limit.getF())))
                .map(limit -> op.elementwise(formula, x, limit))
                .orElse(x);
    }

    /** Integers round towards zero. */
    static Node divide(Operation op) {
        return op.elementwise(
                op.input(0).element().isFloat() ? "x / y" : "x // y + i32(x % y != 0 and (x < 0) != (y < 0))",
                op.input(0),
                op.input(1));
    }

    static Node power(Operation op) {
        Node base = widen(op.input(0));
        return op.elementwise(
                "x ** y", base, base.element().isFloat() ? op.input(1).cast(base.element()) : op.input(1));
    }

    static Node combine(Operation op, String formula) {
        return op.inputs().stream().skip(1).reduce(op.input(0), (x, y) -> op.elementwise(formula, x, y));
    }

    static Node cast(Operation op, DType type) {
        return type == DType.BOOL ? op.elementwise("bool(x)", op.input(0)) : Layout.cast(op.input(0), type);
    }

    static List<Node> dropout(Operation op) {
        Operation.require(op.optional(2).isEmpty() || op.constant(2).getLong(0) == 0, "it is in training mode");
        return List.of(
                op.input(0),
                Views.broadcast(Node.ofLong(DType.BOOL, 1), op.input(0).shape()));
    }

    /** The tensor in a type that has arithmetic. */
    static Node widen(Node x) {
        return Layout.cast(
                x,
                switch (x.element()) {
                    case F16 -> DType.F32;
                    case BOOL, I8, U8, I16 -> DType.I32;
                    default -> x.element();
                });
    }
}
