package dev.millrace.engine.expr;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;

/** Bilinear scaling of the last two axes, with half-pixel centres. */
final class Resize {
    /** For each output position along an axis, the two source positions and the weight of the second. */
    private record Taps(Node before, Node after, Node weight) {
        static Taps of(int from, int to, int stride, DType type, Shape shape) {
            IntToDoubleFunction centre = i -> Math.clamp((i + 0.5) * from / to - 0.5, 0, from - 1);
            Type indices = new Type(DType.I32, shape);
            return new Taps(
                    Node.constant(Tensor.ofLongs(indices, i -> (long) Math.floor(centre.applyAsDouble(i)) * stride)),
                    Node.constant(Tensor.ofLongs(indices, i -> (long) Math.ceil(centre.applyAsDouble(i)) * stride)),
                    Node.constant(Tensor.ofDoubles(new Type(type, shape), i -> centre.applyAsDouble(i) % 1)));
        }

        Node blend(UnaryOperator<Node> sample) {
            Node first = sample.apply(before);
            Node mixed =
                    sample.apply(after).fma(weight, first.mul(weight.like(1).sub(weight)));
            // An infinity with no weight must not turn into NaN.
            return weight.eq(weight.like(0)).select(first, mixed);
        }
    }

    private static final int LONGEST_SIDE = 1 << 20;

    private Resize() {}

    static Node lower(Args args) {
        Value image = args.value("x");
        int[] size = args.integers("size");
        Shape shape = image.shape();
        int rank = shape.rank();
        if (rank < 2 || size.length != 2 || Math.max(size[0], size[1]) > LONGEST_SIDE) {
            throw new PipelineException("needs a tensor of two or more axes and a size [height, width] of up to "
                    + LONGEST_SIDE + " each, not " + image.node().type() + " and " + Arrays.toString(size));
        }
        DType type = Promotion.floating(List.of(image));
        int plane = shape.dim(-2) * shape.dim(-1);
        Node planes = Views.reshape(Node.range(shape.size() / plane, plane), shape.splice(rank - 2, rank, 1, 1));
        Taps rows = Taps.of(shape.dim(-2), size[0], shape.dim(-1), type, Shape.of(size[0], 1));
        Taps columns = Taps.of(shape.dim(-1), size[1], 1, type, Shape.of(size[1]));
        return rows.blend(row -> columns.blend(
                column -> image.node().gather(planes.add(row).add(column)).cast(type)));
    }
}
