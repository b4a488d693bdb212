package dev.millrace.engine.ir;

import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Index maps and joins. A view of a view is one view, except where a reshape needs the elements in order. */
public final class Views {
    private Views() {}

    /** Where a node's elements lie in the memory of its {@link Node#base()}. */
    public static long[] strides(Node node) {
        return node.op() instanceof Op.View view
                ? view.strides().stream().mapToLong(Long::longValue).toArray()
                : node.shape().strides();
    }

    public static long offset(Node node) {
        return node.op() instanceof Op.View view ? view.offset() : 0;
    }

    /** Whether a node's elements follow one another in its base. */
    public static boolean isDense(Node node) {
        long[] strides = strides(node);
        long[] dense = node.shape().strides();
        return IntStream.range(0, dense.length)
                .allMatch(axis -> node.shape().dim(axis) == 1 || strides[axis] == dense[axis]);
    }

    public static Node broadcast(Node node, Shape shape) {
        if (node.shape().equals(shape)) {
            return node;
        }
        long[] own = strides(node);
        long[] strides = new long[shape.rank()];
        for (int back = 1; back <= own.length; back++) {
            strides[strides.length - back] = node.shape().dim(-back) == 1 ? 0 : own[own.length - back];
        }
        return view(node.base(), shape, offset(node), strides);
    }

    public static Node transpose(Node node, int... axes) {
        long[] own = strides(node);
        Shape shape = Shape.of(IntStream.of(axes).map(node.shape()::dim).toArray());
        return view(
                node.base(),
                shape,
                offset(node),
                IntStream.of(axes).mapToLong(axis -> own[axis]).toArray());
    }

    public static Node swapLastAxes(Node node) {
        int rank = node.shape().rank();
        return transpose(
                node,
                IntStream.range(0, rank)
                        .map(axis -> axis < rank - 2 ? axis : 2 * rank - 3 - axis)
                        .toArray());
    }

    /** Keeps {@code count} entries of an axis, {@code step} apart. */
    public static Node slice(Node node, int axis, int start, int count, int step) {
        long[] strides = strides(node);
        long offset = offset(node) + start * strides[axis];
        strides[axis] *= step;
        return view(node.base(), node.shape().with(axis, count), offset, strides);
    }

    /** Keeps one entry of an axis, and drops the axis. */
    public static Node index(Node node, int axis, int position) {
        return reshape(slice(node, axis, position, 1, 1), node.shape().splice(axis, axis + 1));
    }

    /** Replaces the last axis with all its runs of a length: {@code [..., runs, length]}. */
    public static Node slide(Node node, int length) {
        return windows(node, node.shape().rank() - 1, node.shape().dim(-1) - length + 1, 1, length, 1);
    }

    /**
     * Replaces an axis with {@code count} windows that start {@code step} apart. Their entries, {@code dilation} apart,
     * lie along a new last axis.
     */
    public static Node windows(Node node, int axis, int count, int step, int length, int dilation) {
        int rank = node.shape().rank();
        long[] strides = Arrays.copyOf(strides(node), rank + 1);
        strides[rank] = strides[axis] * dilation;
        strides[axis] *= step;
        return view(node.base(), node.shape().with(axis, count).splice(rank, rank, length), offset(node), strides);
    }

    /** Adds an axis of length 1. */
    public static Node expand(Node node, int axis) {
        return reshape(node, node.shape().splice(axis, axis, 1));
    }

    public static Node reshape(Node node, Shape shape) {
        if (node.op() instanceof Op.Constant(Tensor value)) {
            return Node.constant(value.reshape(shape));
        }
        if (isDense(node)) {
            return view(node.base(), shape, offset(node), shape.strides());
        }
        long[] strides = splitAxes(node, shape);
        return strides != null
                ? view(node.base(), shape, offset(node), strides)
                : view(node, shape, 0, shape.strides());
    }

    /** The strides for a shape that only splits axes, or adds and drops axes of length 1; otherwise null. */
    private static long @Nullable [] splitAxes(Node node, Shape shape) {
        long[] own = strides(node);
        long[] strides = new long[shape.rank()];
        int source = own.length;
        long left = 1;
        long stride = 0;
        for (int axis = shape.rank() - 1; axis >= 0; axis--) {
            while (left == 1 && source > 0) {
                left = node.shape().dim(--source);
                stride = own[source];
            }
            if (left % shape.dim(axis) != 0) {
                return null;
            }
            strides[axis] = stride;
            stride *= shape.dim(axis);
            left /= shape.dim(axis);
        }
        return strides;
    }

    public static Node concat(List<Node> parts, int axis) {
        Node first = parts.getFirst();
        long length = parts.stream().mapToLong(part -> part.shape().dim(axis)).sum();
        Shape shape = first.shape().with(axis, (int) Math.min(length, Integer.MAX_VALUE));
        return parts.size() == 1
                ? first
                : Node.of(new Op.Concat(axis), first.type().with(shape), parts);
    }

    /** Joins parts of one shape along a new axis. */
    public static Node stack(List<Node> parts, int axis) {
        return concat(parts.stream().map(part -> expand(part, axis)).toList(), axis);
    }

    private static Node view(Node base, Shape shape, long offset, long[] strides) {
        Node view = Node.of(
                new Op.View(offset, LongStream.of(strides).boxed().toList()),
                base.type().with(shape),
                List.of(base));
        return shape.equals(base.shape()) && offset == 0 && isDense(view) ? base : view;
    }
}
