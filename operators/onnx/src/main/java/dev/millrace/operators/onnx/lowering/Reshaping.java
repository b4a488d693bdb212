package dev.millrace.operators.onnx.lowering;

import dev.millrace.engine.data.Shape;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The operators that give a tensor's elements another shape. */
final class Reshaping {
    private Reshaping() {}

    static Node reshape(Operation op) {
        Node x = op.input(0);
        int[] asked = op.integers(1);
        int[] dims = IntStream.range(0, asked.length)
                .map(axis ->
                        asked[axis] == 0 && !op.flag("allowzero") ? x.shape().dim(axis) : asked[axis])
                .toArray();
        int rest = x.type().size()
                / Shape.of(IntStream.of(dims).filter(length -> length != -1).toArray())
                        .size();
        Shape shape = Shape.of(IntStream.of(dims)
                .map(length -> length == -1 ? Math.max(rest, 1) : length)
                .toArray());
        Operation.require(
                shape.size() == x.type().size(), "cannot reshape " + x.type() + " to " + Arrays.toString(asked));
        return Views.reshape(x, shape);
    }

    static Node flatten(Operation op) {
        int rank = op.input(0).shape().rank();
        return matrix(op.input(0), op.integer("axis", 1) == rank ? rank : op.axis(1));
    }

    /** The axes before one as the lines of a matrix, and the rest as their entries. */
    static Node matrix(Node x, int axis) {
        int lines = x.shape().axes(0, axis).size();
        return Views.reshape(x, Shape.of(lines, x.type().size() / lines));
    }

    static Node squeeze(Operation op) {
        Shape shape = op.input(0).shape();
        int[] axes = Operation.axes(op.integers("axes", 1), shape.rank());
        Operation.require(
                IntStream.of(axes).allMatch(axis -> shape.dim(axis) == 1),
                "the axes " + Arrays.toString(axes) + " of " + shape + " must have length 1");
        return drop(
                op.input(0),
                axes.length > 0
                        ? axes
                        : IntStream.range(0, shape.rank())
                                .filter(axis -> shape.dim(axis) == 1)
                                .toArray());
    }

    /** Takes out axes of length 1. */
    static Node drop(Node x, int[] axes) {
        return Views.reshape(
                x,
                Shape.of(IntStream.range(0, x.shape().rank())
                        .filter(axis -> IntStream.of(axes).noneMatch(dropped -> dropped == axis))
                        .map(x.shape()::dim)
                        .toArray()));
    }

    static Node unsqueeze(Operation op) {
        Node x = op.input(0);
        int[] axes = op.integers("axes", 1);
        for (int axis : IntStream.of(Operation.axes(axes, x.shape().rank() + axes.length))
                .sorted()
                .toArray()) {
            x = Views.expand(x, axis);
        }
        return x;
    }

    static Node transpose(Operation op) {
        int rank = op.input(0).shape().rank();
        int[] order = op.attribute("perm").isPresent()
                ? Operation.axes(op.integers("perm"), rank)
                : IntStream.range(0, rank).map(axis -> rank - 1 - axis).toArray();
        Operation.require(order.length == rank, "it must name each of " + rank + " axes");
        return Views.transpose(op.input(0), order);
    }

    static Node expand(Operation op) {
        return Views.broadcast(op.input(0), op.input(0).shape().broadcast(Shape.of(op.integers(1))));
    }
}
