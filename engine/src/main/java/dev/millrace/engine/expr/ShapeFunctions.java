package dev.millrace.engine.expr;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Functions that move elements without changing them. */
final class ShapeFunctions {
    private ShapeFunctions() {}

    static Node lower(Args args) {
        return switch (args.function()) {
            case "reshape" -> reshape(args.value("x").node(), args.integers("shape"));
            case "transpose" -> transpose(args);
            case "concat" -> join(args.entries("parts"), args.integer("axis", 0), false);
            case "stack" -> join(args.entries("parts"), args.integer("axis", 0), true);
            default -> join(args.all().stream().map(args::value).toList(), 0, true);
        };
    }

    private static Node reshape(Node x, int[] dims) {
        int known =
                Shape.of(IntStream.of(dims).filter(dim -> dim != -1).toArray()).size();
        Shape shape = Shape.of(IntStream.of(dims)
                .map(dim -> dim == -1 ? Math.max(1, x.type().size() / known) : dim)
                .toArray());
        if (shape.size() != x.type().size()
                || IntStream.of(dims).filter(dim -> dim == -1).count() > 1) {
            throw new PipelineException("cannot reshape " + x.type() + " to " + Arrays.toString(dims));
        }
        return Views.reshape(x, shape);
    }

    private static Node transpose(Args args) {
        Node x = args.value("x").node();
        int rank = x.shape().rank();
        int[] axes = args.has("axes")
                ? IntStream.of(args.integers("axes"))
                        .map(axis -> Args.axis(axis, rank))
                        .toArray()
                : IntStream.range(0, rank).map(axis -> rank - 1 - axis).toArray();
        if (axes.length != rank || IntStream.of(axes).distinct().count() != rank) {
            throw new PipelineException(Arrays.toString(axes) + " must name each axis of " + x.type() + " once");
        }
        return Views.transpose(x, axes);
    }

    private static Node join(List<Value> values, int axis, boolean onNewAxis) {
        if (values.isEmpty()) {
            throw new PipelineException("needs at least one entry");
        }
        DType type = Promotion.common(values);
        int along = Args.axis(axis, values.getFirst().shape().rank() + (onNewAxis ? 1 : 0));
        List<Node> parts = new ArrayList<>();
        for (Value value : values) {
            Shape first = values.getFirst().shape();
            if (value.shape().rank() != first.rank()
                    || !(onNewAxis ? value.shape() : value.shape().with(along, first.dim(along))).equals(first)) {
                throw new PipelineException(
                        "cannot join " + values.getFirst().node().type() + " and "
                                + value.node().type() + " along axis " + axis);
            }
            parts.add(Promotion.convert(value, type));
        }
        return onNewAxis ? Views.stack(parts, along) : Views.concat(parts, along);
    }
}
