package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.Shape;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The loops in which a product walks its left operand. That is read an element at a time, so it can be any view, such
 * as the overlapping patches of a convolution, and need not be copied.
 *
 * @param lines the loops over the result's lines. The first is that over the rows, with its length for one row.
 * @param sums the loops over the inner axis
 */
record Walk(List<Axis> lines, List<Axis> sums) {
    /** One loop. {@code step} is how many lines, or entries of the inner axis, one turn moves on. */
    record Axis(int length, long leftStride, long step) {}

    /** Deeper nests of loops are slow to compile. */
    private static final int MOST_AXES = 6;

    /** Whether a product's left operand has axes that divide into those of the lines and those that are summed. */
    static boolean readsInPlace(Node product) {
        Shape shape = product.source(0).shape();
        return ((Op.MatMul) product.op()).batch() == 1
                && firstSummed(product) >= 0
                && IntStream.of(shape.dims()).filter(length -> length > 1).count() <= MOST_AXES;
    }

    private static int firstSummed(Node product) {
        Shape shape = product.source(0).shape();
        return IntStream.rangeClosed(0, shape.rank())
                .filter(axis -> shape.axes(axis, shape.rank()).size() == ((Op.MatMul) product.op()).k())
                .findFirst()
                .orElse(-1);
    }

    static Walk of(Node product, Access left) {
        Op.MatMul size = (Op.MatMul) product.op();
        boolean inPlace = readsInPlace(product);
        Shape shape = inPlace ? product.source(0).shape() : Shape.of(size.m(), size.k());
        List<Long> strides = inPlace ? left.strides() : List.of((long) size.k(), 1L);
        int firstSummed = inPlace ? firstSummed(product) : 1;
        List<Axis> lines = new ArrayList<>(List.of(new Axis(1, left.slot().rowStride(), size.m())));
        List<Axis> sums = new ArrayList<>();
        for (int axis = 0; axis < shape.rank(); axis++) {
            int step = shape.axes(axis + 1, axis < firstSummed ? firstSummed : shape.rank())
                    .size();
            if (shape.dim(axis) > 1) {
                append(axis < firstSummed ? lines : sums, new Axis(shape.dim(axis), strides.get(axis), step));
            }
        }
        return new Walk(lines, sums);
    }

    /** A loop that carries on where the one before leaves off becomes one with it. */
    private static void append(List<Axis> loops, Axis next) {
        boolean continues = !loops.isEmpty() && loops.getLast().leftStride() == next.leftStride() * next.length();
        loops.add(
                continues
                        ? new Axis(loops.removeLast().length() * next.length(), next.leftStride(), next.step())
                        : next);
    }

    /** The lengths of the loops for some rows, those of the lines first. */
    int[] lengths(int rows) {
        int[] lengths = new int[lines.size() + sums.size()];
        Arrays.setAll(lengths, i -> (i < lines.size() ? lines.get(i) : sums.get(i - lines.size())).length());
        lengths[0] = Math.multiplyExact(lengths[0], rows);
        return lengths;
    }
}
