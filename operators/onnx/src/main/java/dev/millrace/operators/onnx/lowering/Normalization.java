package dev.millrace.operators.onnx.lowering;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The operators that rescale a tensor by its own statistics, or by stored ones. */
final class Normalization {
    private static final double EPSILON = 1e-5;

    private Normalization() {}

    /** After a convolution that nothing else reads, it becomes part of the weights and the bias. */
    static Node batch(Operation op) {
        Operation.require(
                !op.flag("training_mode") && op.integer("spatial", 1) == 1,
                "only inference with statistics for each channel is covered");
        Node x = Pointwise.widen(op.input(0));
        IntFunction<Node> parameter = input -> op.input(input).cast(x.element());
        Node scale = op.formula(
                "x / sqrt(y + z)", parameter.apply(1), parameter.apply(4), x.like(op.number("epsilon", EPSILON)));
        Node shift = op.formula("x - y * z", parameter.apply(2), parameter.apply(3), scale);
        Optional<Operation> convolution = op.soleProducer("Conv");
        if (convolution.isPresent() && convolution.get().input(1).isConstant() && shift.isConstant()) {
            return Convolution.scaled(convolution.get(), scale, shift);
        }
        int rank = x.shape().rank();
        int channels = Math.min(1, rank - 1);
        return op.elementwise("x * y + z", x, Layout.along(scale, channels, rank), Layout.along(shift, channels, rank));
    }

    static List<Node> layer(Operation op) {
        Node x = Pointwise.widen(op.input(0));
        int[] axes = IntStream.range(op.axis(-1), x.shape().rank()).toArray();
        Node mean = Folds.over(op, "mean", x, axes);
        Node centred = op.elementwise("x - y", x, mean);
        Node variance = Folds.over(op, "mean", op.elementwise("x * x", centred), axes);
        Node inverse = op.formula("1 / sqrt(x + y)", variance, x.like(op.number("epsilon", EPSILON)));
        Node scaled = op.elementwise("x * y * z", centred, inverse, op.input(1));
        Node shifted = op.optional(2)
                .map(bias -> op.elementwise("x + y", scaled, bias))
                .orElse(scaled);
        return List.of(Layout.cast(shifted, op.input(0).element()), mean.cast(DType.F32), inverse.cast(DType.F32));
    }

    static Node softmax(Operation op) {
        return alongLastAxis(op, x -> op.formula("softmax(x)", x));
    }

    static Node logSoftmax(Operation op) {
        return alongLastAxis(
                op,
                x -> op.formula(
                        "x - log(sum(exp(x), axis=-1, keepdims=True))",
                        op.formula("x - max(x, axis=-1, keepdims=True)", x)));
    }

    /** Before opset 13, all axes from the given one on count as one. */
    private static Node alongLastAxis(Operation op, UnaryOperator<Node> function) {
        Node x = op.input(0);
        if (op.opset < 13) {
            return Views.reshape(function.apply(Reshaping.matrix(x, op.axis(1))), x.shape());
        }
        int last = x.shape().rank() - 1;
        return Layout.move(function.apply(Layout.move(x, op.axis(-1), last)), last, op.axis(-1));
    }
}
