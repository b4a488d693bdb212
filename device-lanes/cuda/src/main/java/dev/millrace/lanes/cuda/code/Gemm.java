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
    /** The patches of a convolution overlap, and are written out for cuBLAS only up to this size for a row. */
    private static final long MOST_SPREAD_BYTES = 128 << 20;

    /** The constant that every matrix of an f32 product is multiplied by, as it is or transposed, if there is one. */
    static @Nullable Node weights(Node node) {
        Op.MatMul product = (Op.MatMul) node.op();
        Node left = node.source(0);
        Node right = node.source(1);
        boolean whole = node.element() == DType.F32
                && right.isConstant()
                && right.uniform() == null
                && right.base().type().size() == product.k() * product.n()
                && Views.offset(right) == 0
                && left.type().bytes()
                        <= Math.max(MOST_SPREAD_BYTES, left.base().type().bytes());
        return whole && (!isTransposed(node) || hasStrides(node, 1, product.k())) ? right.base() : null;
    }

    static boolean isTransposed(Node node) {
        return !Views.isDense(node.source(1)) && !hasStrides(node, ((Op.MatMul) node.op()).n(), 1);
    }

    /** Whether a product's right operand repeats one matrix with these strides. */
    private static boolean hasStrides(Node node, long down, long across) {
        Op.MatMul product = (Op.MatMul) node.op();
        Node matrices = node.source(1);
        if (matrices.shape().rank() < 2
                || matrices.shape().dim(-2) != product.k()
                || matrices.shape().dim(-1) != product.n()) {
            return false;
        }
        long[] strides = Views.strides(matrices);
        long[] wanted = new long[strides.length];
        wanted[wanted.length - 2] = down;
        wanted[wanted.length - 1] = across;
        return IntStream.range(0, strides.length)
                .allMatch(axis -> matrices.shape().dim(axis) == 1 || strides[axis] == wanted[axis]);
    }
}
