package dev.millrace.engine.expr;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Views;
import java.util.List;

/** Matrix products and convolution. */
final class Products {
    /** Up to this many taps are written out, which keeps the running sum in a register. */
    private static final int MOST_UNROLLED_TAPS = 24;

    private Products() {}

    static Node matmul(Args args) {
        List<Value> both = args.values("x", "y");
        DType type = Promotion.arithmetic(both);
        Node x = both.get(0).node().cast(type);
        Node y = both.get(1).node().cast(type);
        int leftRank = x.shape().rank();
        int rightRank = y.shape().rank();
        if (leftRank == 0 || rightRank == 0 || x.shape().dim(-1) != y.shape().dim(rightRank == 1 ? -1 : -2)) {
            throw new PipelineException(
                    "cannot multiply " + x.type() + " by " + y.type() + ": the inner axes must have one length");
        }
        if (rightRank == 1) {
            return dot(x, y, 1, args.checked());
        }
        Node matrix = leftRank == 1 ? Views.expand(x, 0) : x;
        Shape batch = leading(matrix).broadcast(leading(y));
        int m = matrix.shape().dim(-2);
        int k = y.shape().dim(-2);
        int n = y.shape().dim(-1);
        Shape result = leftRank == 1 ? append(batch, n) : append(batch, m, n);
        if (!type.isFloat()) {
            return Views.reshape(
                    dot(Views.expand(matrix, matrix.shape().rank()), Views.expand(y, rightRank - 2), 2, args.checked()),
                    result);
        }
        if (leading(y).size() == 1) {
            return Node.of(new Op.MatMul(1, batch.size() * m, k, n), new Type(type, result), List.of(x, y));
        }
        return Node.of(
                new Op.MatMul(batch.size(), m, k, n),
                new Type(type, result),
                List.of(Views.broadcast(matrix, append(batch, m, k)), Views.broadcast(y, append(batch, k, n))));
    }

    static Node convolve(Args args) {
        List<Value> both = args.values("x", "taps");
        DType type = Promotion.arithmetic(both);
        Node signal = both.get(0).node().cast(type);
        Node taps = both.get(1).node().cast(type);
        if (signal.type().isScalar()
                || taps.shape().rank() != 1
                || (signal.shape().rank() > 1
                        && taps.type().size() > signal.shape().dim(-1))) {
            throw new PipelineException("needs a tensor and a vector of taps that fits its last axis, not "
                    + signal.type() + " and " + taps.type());
        }
        return taps.type().size() > signal.shape().dim(-1)
                ? convolve(taps, signal, args.checked())
                : convolve(signal, taps, args.checked());
    }

    private static Node convolve(Node signal, Node taps, Checked checked) {
        int count = taps.type().size();
        Node reversed = Views.slice(taps, 0, count - 1, count, -1);
        Node shifts = Views.swapLastAxes(Views.slide(signal, count));
        if (count > MOST_UNROLLED_TAPS || !signal.element().isFloat()) {
            return dot(shifts, Views.expand(reversed, 1), 2, checked);
        }
        int axis = shifts.shape().rank() - 2;
        Node sum = Views.index(shifts, axis, 0).mul(Views.index(reversed, 0, 0));
        for (int tap = 1; tap < count; tap++) {
            sum = Views.index(shifts, axis, tap).fma(Views.index(reversed, 0, tap), sum);
        }
        return sum;
    }

    /** Multiplies, and sums along an axis counted from the end. */
    private static Node dot(Node x, Node y, int axisFromEnd, Checked checked) {
        Node products = checked.mul(x, y);
        int axis = products.shape().rank() - axisFromEnd;
        return checked.cast(checked.sum(products, axis, axis + 1), x.element(), Fault.OVERFLOW);
    }

    private static Shape leading(Node matrices) {
        return matrices.shape().axes(0, matrices.shape().rank() - 2);
    }

    private static Shape append(Shape shape, int... dims) {
        return shape.splice(shape.rank(), shape.rank(), dims);
    }
}
