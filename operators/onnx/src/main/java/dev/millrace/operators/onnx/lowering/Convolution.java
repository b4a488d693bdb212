package dev.millrace.operators.onnx.lowering;

import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Views;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A convolution as the product of a matrix of overlapping patches, which is only a view, with the weights. */
final class Convolution {
    /** Up to this many taps of a convolution that keeps its channels apart are written out. */
    private static final int MOST_UNROLLED_TAPS = 49;

    private Convolution() {}

    static Node lower(Operation op) {
        return lower(op, Pointwise.widen(op.input(1)), op.optional(2).map(Pointwise::widen));
    }

    /** The convolution with each channel of its result multiplied and then shifted. */
    static Node scaled(Operation op, Node scale, Node shift) {
        Node weights = Pointwise.widen(op.input(1));
        return lower(
                op,
                Constants.fold(
                        weights.mul(Layout.along(scale, 0, weights.shape().rank()))),
                Optional.of(op.optional(2)
                        .map(bias -> Pointwise.widen(bias).fma(scale, shift))
                        .orElse(shift)));
    }

    private static Node lower(Operation op, Node allWeights, Optional<Node> bias) {
        Node input = Pointwise.widen(op.input(0));
        int last = input.shape().rank() - 1;
        int groups = op.integer("group", 1);
        Shape filters = allWeights.shape();
        Operation.require(
                input.element().isFloat()
                        && input.element() == allWeights.element()
                        && last >= 2
                        && filters.rank() == last + 1
                        && groups > 0
                        && (long) filters.dim(1) * groups == input.shape().dim(1)
                        && filters.dim(0) % groups == 0,
                "weights of " + allWeights.type() + " in " + Messages.count(groups, "group")
                        + " do not fit an input of " + input.type());
        List<Window> windows = Window.of(op, filters.axes(2, last + 1).dims());
        Node x = Layout.move(input, 1, last);
        Node weights = allWeights;
        for (int axis = last - 1; axis >= 1; axis--) {
            Window window = windows.get(axis - 1);
            x = window.trimmed().pad(x, axis, 0);
            weights = Views.slice(
                    weights, axis + 1, window.idleTaps(), window.trimmed().taps(), 1);
        }
        for (int axis = 1; axis < last; axis++) {
            x = windows.get(axis - 1).trimmed().slide(x, axis);
        }
        // Now the patches are [batch, positions..., taps..., channels], and the weights [taps..., channels, filters].
        Node patches = Layout.move(x, last, x.shape().rank() - 1);
        Node kernel = Layout.move(Layout.move(weights, 1, last), 0, last);
        boolean apart = groups > 1
                && groups == filters.dim(0)
                && filters.dim(1) == 1
                && filters.size() / groups <= MOST_UNROLLED_TAPS;
        Node sums = apart
                ? channelsApart(patches, kernel, last)
                : products(patches, kernel, last, groups, allWeights.isConstant());
        return Layout.move(bias.map(sums::add).orElse(sums), last, 1);
    }

    private static Node products(Node patches, Node kernel, int positionAxes, int groups, boolean constant) {
        int channels = kernel.shape().dim(-2);
        int filters = kernel.shape().dim(-1) / groups;
        Shape positions = patches.shape().axes(0, positionAxes);
        Op product = new Op.MatMul(1, positions.size(), kernel.type().size() / groups / filters, filters);
        Type result = patches.type().with(positions.splice(positionAxes, positionAxes, filters));
        List<Node> parts = new ArrayList<>();
        for (int group = 0; group < groups; group++) {
            Node left = Views.slice(patches, patches.shape().rank() - 1, group * channels, channels, 1);
            Node right = Views.slice(kernel, positionAxes, group * filters, filters, 1);
            parts.add(
                    Node.of(product, result, List.of(left, constant ? Node.constant(Constants.value(right)) : right)));
        }
        return Views.concat(parts, positionAxes);
    }

    /** With one filter for each channel, a tap is a multiplication of vectors. */
    private static Node channelsApart(Node patches, Node kernel, int positionAxes) {
        if (patches.shape().rank() == positionAxes + 1) {
            return patches.mul(Constants.rearrange(kernel, tap -> Views.index(tap, 0, 0)));
        }
        return IntStream.range(0, kernel.shape().dim(0))
                .mapToObj(tap -> channelsApart(
                        Views.index(patches, positionAxes, tap), Views.index(kernel, 0, tap), positionAxes))
                .reduce(Node::add)
                .orElseThrow();
    }
}
