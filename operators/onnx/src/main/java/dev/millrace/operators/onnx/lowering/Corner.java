package dev.millrace.operators.onnx.lowering;

import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Views;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps the first entries along each axis of a tensor, and computes no others. A pool whose stride does not divide its
 * input drops the last positions, and the convolution before it can skip them.
 */
final class Corner {
    private final Shape shape;
    private final Map<Node, Node> cut = new HashMap<>();

    Corner(Shape shape) {
        this.shape = shape;
    }

    Node of(Node node) {
        Node known = node.shape().equals(shape) ? node : cut.get(node);
        if (known == null) {
            known = compute(node);
            cut.put(node, known);
        }
        return known;
    }

    private Node compute(Node node) {
        Type type = node.type().with(shape);
        int last = shape.rank() - 1;
        return switch (node.op()) {
            case Op.Elementwise map ->
                Node.of(map, type, node.sources().stream().map(this::of).toList());
            case Op.MatMul(int batch, var _, int k, int n)
            when batch == 1 && shape.dim(last) == n && hasLinesOf(node.source(0), node) ->
                Node.of(
                        new Op.MatMul(1, shape.size() / n, k, n),
                        type,
                        List.of(slice(node.source(0), last), node.source(1)));
            default -> slice(node, shape.rank());
        };
    }

    /** Whether a left operand starts with the axes that its product's lines lie along. */
    private static boolean hasLinesOf(Node left, Node product) {
        int axes = product.shape().rank() - 1;
        return left.shape().rank() > axes
                && left.shape().axes(0, axes).equals(product.shape().axes(0, axes));
    }

    private Node slice(Node node, int axes) {
        Node corner = node;
        for (int axis = 0; axis < axes; axis++) {
            corner = Views.slice(corner, axis, 0, shape.dim(axis), 1);
        }
        return corner;
    }
}
