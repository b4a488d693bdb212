package dev.millrace.operators.onnx.lowering;

import dev.millrace.engine.data.Shape;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Pools, which fold their windows along one axis after another. */
final class Pooling {
    /** Up to this many taps are written out, which keeps the running result in a register. */
    private static final int MOST_UNROLLED_TAPS = 16;

    /** A bias, a normalisation and an activation. */
    private static final int MOST_AFTER_CONVOLUTION = 3;

    private Pooling() {}

    static Node max(Operation op) {
        return pool(op, Window.of(op, op.integers("kernel_shape")), Fn.MAX, Double.NEGATIVE_INFINITY);
    }

    static Node average(Operation op) {
        List<Window> windows = Window.of(op, op.integers("kernel_shape"));
        Node sums = pool(op, windows, Fn.ADD, 0);
        Node counts = sums.like(1);
        for (int axis = 2; axis < sums.shape().rank(); axis++) {
            Node counted =
                    counts(windows.get(axis - 2), op.flag("count_include_pad")).cast(sums.element());
            counts = counts.mul(Layout.along(counted, axis, sums.shape().rank()));
        }
        return op.elementwise("x / y", sums, counts);
    }

    /** How many entries each position of a window covers. */
    private static Node counts(Window window, boolean withPadding) {
        int first = withPadding ? 0 : window.before();
        int end = window.before() + window.length() + (withPadding ? window.after() : 0);
        long[] counts = LongStream.range(0, window.count())
                .map(position -> LongStream.range(0, window.taps())
                        .map(tap -> position * window.step() + tap * window.dilation())
                        .filter(at -> first <= at && at < end)
                        .count())
                .toArray();
        return Constants.vector(
                LongStream.of(counts).allMatch(count -> count == counts[0]) ? new long[] {counts[0]} : counts);
    }

    private static Node pool(Operation op, List<Window> windows, Fn fn, double padding) {
        Node input = Pointwise.widen(op.input(0));
        int[] order = Layout.order(input);
        Node x = Views.transpose(input, order);
        if (op.aloneReadsConvolution(MOST_AFTER_CONVOLUTION)) {
            int[] reached = IntStream.of(order)
                    .map(axis -> axis < 2
                            ? input.shape().dim(axis)
                            : Math.clamp(
                                    windows.get(axis - 2).end(),
                                    1,
                                    input.shape().dim(axis)))
                    .toArray();
            x = new Corner(Shape.of(reached)).of(x);
        }
        for (int axis = 0; axis < order.length; axis++) {
            if (order[axis] >= 2) {
                Window window = windows.get(order[axis] - 2);
                x = fold(window.slide(window.pad(x, axis, padding), axis), fn);
            }
        }
        return Views.transpose(x, Layout.inverse(order));
    }

    private static Node fold(Node windows, Fn fn) {
        int axis = windows.shape().rank() - 1;
        int taps = windows.shape().dim(axis);
        return taps > MOST_UNROLLED_TAPS
                ? windows.reduce(fn, axis, axis + 1)
                : IntStream.range(0, taps)
                        .mapToObj(tap -> Views.index(windows, axis, tap))
                        .reduce((a, b) -> a.apply(fn, b))
                        .orElseThrow();
    }
}
