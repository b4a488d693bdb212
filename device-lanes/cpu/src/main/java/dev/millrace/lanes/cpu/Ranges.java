package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.DoubleStream;

/**
 * Drops the bounds that an f32 cannot pass, such as those inside {@code exp} or {@code tanh} of a value that was clipped,
 * or scaled from a byte. Each would cost a comparison and a blend.
 */
final class Ranges {
    /** Where a value lies unless it is NaN, for which no comparison holds. */
    private record Range(double least, double most) {
        static final Range ANY = new Range(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

        /** For a function that has its extremes at the corners. Rounding keeps order, so the corners round alike. */
        Range combine(Range other, DoubleBinaryOperator function) {
            DoubleSummaryStatistics corners = DoubleStream.of(least, most)
                    .flatMap(a ->
                            DoubleStream.of(other.least, other.most).map(b -> (float) function.applyAsDouble(a, b)))
                    .summaryStatistics();
            return Double.isNaN(corners.getMin()) ? ANY : new Range(corners.getMin(), corners.getMax());
        }
    }

    private final Map<Node, Range> known = new HashMap<>();

    Node rewrite(Node node) {
        if (node.element() != DType.F32 || !(node.op() instanceof Op.Elementwise(Fn fn))) {
            return node;
        }
        if (fn == Fn.SELECT && isLess(node.source(0))) {
            Node test = node.source(0);
            if (of(test.source(0)).least() >= of(test.source(1)).most()) {
                return node.source(2);
            }
        }
        known.put(node, derive(node, fn));
        return node;
    }

    private Range derive(Node node, Fn fn) {
        Node first = node.source(0);
        return switch (fn) {
            case ADD -> of(first).combine(of(node.source(1)), Double::sum);
            case SUB -> of(first).combine(of(node.source(1)), (a, b) -> a - b);
            case MUL -> of(first).combine(of(node.source(1)), (a, b) -> a * b);
            case DIV ->
                of(node.source(1)).least() > 0 ? of(first).combine(of(node.source(1)), (a, b) -> a / b) : Range.ANY;
            case CAST ->
                first.element().isInteger() && first.element().bytes() < Integer.BYTES
                        ? new Range((double) first.element().min(), (double)
                                first.element().max())
                        : Range.ANY;
            case SELECT -> bounded(first, node.source(1), node.source(2));
            default -> Range.ANY;
        };
    }

    /** Knows the forms of {@link Node#atLeast} and {@link Node#atMost}. */
    private Range bounded(Node test, Node bound, Node x) {
        if (!isLess(test) || bound.uniform() == null) {
            return Range.ANY;
        }
        if (test.sources().equals(List.of(x, bound))) {
            return of(x).combine(of(bound), Math::max);
        }
        return test.sources().equals(List.of(bound, x)) ? of(x).combine(of(bound), Math::min) : Range.ANY;
    }

    private static boolean isLess(Node test) {
        return test.op().equals(new Op.Elementwise(Fn.LT)) && test.source(0).element() == DType.F32;
    }

    private Range of(Node node) {
        Tensor value = node.uniform();
        return value == null || Double.isNaN(value.getDouble(0))
                ? known.getOrDefault(node, Range.ANY)
                : new Range(value.getDouble(0), value.getDouble(0));
    }
}
