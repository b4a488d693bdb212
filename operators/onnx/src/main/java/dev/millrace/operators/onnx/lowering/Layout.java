package dev.millrace.operators.onnx.lowering;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Keeps tensors in the order in which they lie in memory. A convolution's result has its channels last, and is seen
 * through a view that puts them first, as ONNX has it. Working underneath such views spares a transposition at each layer.
 */
final class Layout {
    private Layout() {}

    /** The axes from the slowest in memory to the fastest. Those of length 1 keep their places. */
    static int[] order(Node node) {
        long[] strides = Views.strides(node);
        List<Integer> moving = IntStream.range(0, strides.length)
                .filter(axis -> node.shape().dim(axis) > 1 && strides[axis] != 0)
                .boxed()
                .toList();
        Iterator<Integer> sorted = moving.stream()
                .sorted(Comparator.comparingLong(axis -> -Math.abs(strides[axis])))
                .iterator();
        return IntStream.range(0, strides.length)
                .map(axis -> moving.contains(axis) ? sorted.next() : axis)
                .toArray();
    }

    static int[] inverse(int[] order) {
        int[] inverse = new int[order.length];
        IntStream.range(0, order.length).forEach(position -> inverse[order[position]] = position);
        return inverse;
    }

    /** Moves an axis to another position. */
    static Node move(Node node, int from, int to) {
        List<Integer> axes =
                new ArrayList<>(IntStream.range(0, node.shape().rank()).boxed().toList());
        axes.remove(Integer.valueOf(from));
        axes.add(to, from);
        return Views.transpose(node, axes.stream().mapToInt(Integer::intValue).toArray());
    }

    /** A vector as a tensor of some rank that varies along one axis. */
    static Node along(Node vector, int axis, int rank) {
        return Views.reshape(vector, ones(rank).with(axis, vector.type().size()));
    }

    static Shape ones(int rank) {
        return Shape.of(IntStream.range(0, rank).map(_ -> 1).toArray());
    }

    /** Applies an element-wise function in the order of the first operand that has the result's shape. */
    static Node elementwise(List<Node> operands, Function<List<Node>, Node> function) {
        Shape shape = operands.stream().map(Node::shape).reduce(Shape.SCALAR, Shape::broadcast);
        Optional<Node> leader = operands.stream()
                .filter(operand -> !operand.isConstant() && operand.shape().equals(shape))
                .findFirst();
        if (leader.isEmpty()) {
            return function.apply(operands);
        }
        int[] order = order(leader.get());
        Shape ordered = Views.transpose(leader.get(), order).shape();
        // In the very shape of what lies underneath, the work can join the loop or the product that computes that.
        Shape underneath = leader.get().base().shape();
        Shape domain = Arrays.equals(longAxes(ordered), longAxes(underneath)) ? underneath : ordered;
        List<Node> arranged = operands.stream()
                .map(operand -> operand.uniform() != null
                        ? Node.constant(requireNonNull(operand.uniform()))
                        : Views.reshape(Views.broadcast(arrange(operand, order), ordered), domain))
                .toList();
        return Views.transpose(
                Views.reshape(Views.broadcast(function.apply(arranged), domain), ordered), inverse(order));
    }

    static Node cast(Node node, DType type) {
        return node.element() == type
                ? node
                : elementwise(List.of(node), ordered -> ordered.getFirst().cast(type));
    }

    /** Joins parts in the order of the largest. */
    static Node concat(List<Node> parts, int axis) {
        int[] order = order(Collections.max(
                parts,
                Comparator.comparingInt(
                        part -> part.isConstant() ? 0 : part.type().size())));
        int[] back = inverse(order);
        Operation.require(
                parts.stream().mapToLong(part -> part.type().size()).sum() <= Integer.MAX_VALUE,
                "a tensor has at most 2^31 - 1 elements");
        return Views.transpose(
                Views.concat(parts.stream().map(part -> arrange(part, order)).toList(), back[axis]), back);
    }

    /** Adds entries that all hold one value at the ends of an axis. */
    static Node pad(Node node, int axis, int before, int after, Node value) {
        IntFunction<Stream<Node>> margin = length ->
                length > 0 ? Stream.of(Views.broadcast(value, node.shape().with(axis, length))) : Stream.empty();
        return concat(
                Stream.of(margin.apply(before), Stream.of(node), margin.apply(after))
                        .flatMap(parts -> parts)
                        .toList(),
                axis);
    }

    private static Node arrange(Node operand, int[] order) {
        Shape full = operand.shape().broadcast(ones(order.length));
        return Constants.rearrange(operand, node -> Views.transpose(Views.reshape(node, full), order));
    }

    private static int[] longAxes(Shape shape) {
        return IntStream.of(shape.dims()).filter(length -> length > 1).toArray();
    }
}
