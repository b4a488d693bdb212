package dev.millrace.operators.onnx.lowering;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;

/** Fully connected layers. */
final class Dense {
    private Dense() {}

    static Node gemm(Operation op) {
        Node product = op.formula("x @ y", matrix(op, 0, "transA"), matrix(op, 1, "transB"));
        Node scaled = times(op, product, "alpha");
        return op.optional(2)
                .filter(_ -> op.number("beta", 1) != 0)
                .map(bias -> op.elementwise("x + y", scaled, times(op, bias, "beta")))
                .orElse(scaled);
    }

    private static Node matrix(Operation op, int input, String transposed) {
        Node matrix = op.input(input);
        Operation.require(matrix.shape().rank() == 2, "it needs matrices, not " + matrix.type());
        return op.flag(transposed) ? Constants.rearrange(matrix, Views::swapLastAxes) : matrix;
    }

    private static Node times(Operation op, Node x, String attribute) {
        double factor = op.number(attribute, 1);
        return factor == 1 ? x : op.elementwise("x * y", x, Node.ofDouble(DType.F32, factor));
    }
}
