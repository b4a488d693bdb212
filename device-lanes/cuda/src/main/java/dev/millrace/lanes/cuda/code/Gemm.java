package dev.millrace.lanes.cuda.code;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Views;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A product with constant weights, which cuBLAS can do for all rows at once: m by k for each row, times k by n.
 *
 * @param left the operand's offset in scratch space, for each row of the batch; {@code result} is the like
 * @param weights the offset among the constants
 * @param transposed whether the weights are stored n by k
 */
public record Gemm(int m, int k, int n, long left, long weights, boolean transposed, long result) {
    /** The constant that every matrix of an f32 product is multiplied by, as it is or transposed, if there is one. */
    static @Nullable Node weights(Node node) {
        Op.MatMul product = (Op.MatMul) node.op();
        Node right = node.source(1);
        boolean whole = node.element() == DType.F32
                && right.isConstant()
                && right.uniform() == null
                && right.base().type().size() == product.k() * product.n()
                && Views.offset(right) == 0
                && right.shape().rank() >= 2
                && right.shape().dim(-1) == product.n()
                && right.shape().dim(-2) == product.k();
        return whole && (hasStrides(right, product.n(), 1) || hasStrides(right, 1, product.k())) ? right.base() : null;
    }

    static boolean isTransposed(Node node) {
        return !hasStrides(node.source(1), node.source(1).shape().dim(-1), 1);
    }

    private static boolean hasStrides(Node matrices, long down, long across) {
        long[] strides = Views.strides(matrices);
        long[] wanted = new long[strides.length];
        wanted[wanted.length - 2] = down;
        wanted[wanted.length - 1] = across;
        return IntStream.range(0, strides.length)
                .allMatch(axis -> matrices.shape().dim(axis) == 1 || strides[axis] == wanted[axis]);
    }
}
