package dev.millrace.operators.onnx.lowering;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import java.util.Comparator;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The operators that fold whole axes. Each takes the name of one of the expression language's reductions. */
final class Folds {
    private Folds() {}

    static Node reduce(Operation op, String function) {
        Node x = op.input(0);
        int[] axes = Operation.axes(op.integers("axes", 1), x.shape().rank());
        boolean all = axes.length == 0 && !op.flag("noop_with_empty_axes");
        return reduce(
                op, function, x, all ? IntStream.range(0, x.shape().rank()).toArray() : axes);
    }

    static Node globalPool(Operation op, String function) {
        return over(
                op,
                function,
                op.input(0),
                IntStream.range(2, op.input(0).shape().rank()).toArray());
    }

    static Node position(Operation op, String function) {
        int axis = op.axis(0);
        if (!op.flag("select_last_index")) {
            return reduce(op, function, op.input(0), axis);
        }
        int last = op.input(0).shape().dim(axis) - 1;
        return Node.ofLong(DType.I64, last)
                .sub(reduce(op, function, Views.slice(op.input(0), axis, last, last + 1, -1), axis));
    }

    private static Node reduce(Operation op, String function, Node x, int... axes) {
        Node folded = over(op, function, x, axes);
        return op.integer("keepdims", 1) != 0 ? folded : Reshaping.drop(folded, axes);
    }

    /** Folds any axes, and leaves them with length 1. */
    static Node over(Operation op, String function, Node x, int... axes) {
        if (axes.length == 0) {
            return op.elementwise(function.equals("norm") ? "abs(x)" : "x", x);
        }
        // The folded axes must be neighbours, so they gather where the first of them lies in memory.
        int[] inMemory = Layout.order(x);
        int[] place = Layout.inverse(inMemory);
        Set<Integer> folded = IntStream.of(axes).boxed().collect(Collectors.toSet());
        int first = IntStream.of(axes).map(axis -> place[axis]).min().orElseThrow();
        int[] order = IntStream.of(inMemory)
                .boxed()
                .sorted(Comparator.comparingInt(axis -> folded.contains(axis) ? first : place[axis]))
                .mapToInt(Integer::intValue)
                .toArray();
        String formula = function + "(x, axis="
                + IntStream.range(first, first + axes.length).boxed().toList() + ", keepdims=True)";
        return Views.transpose(op.formula(formula, Views.transpose(x, order)), Layout.inverse(order));
    }
}
