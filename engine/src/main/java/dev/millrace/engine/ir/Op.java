package dev.millrace.engine.ir;

import dev.millrace.engine.data.Tensor;
import java.util.List;

/** What a node does. Every tensor is laid out in row-major order. */
public sealed interface Op {
    /** A column of the row. */
    record Input(int column) implements Op {}

    record Constant(Tensor value) implements Op {}

    /** Applies a function to sources that all have the node's shape. */
    record Elementwise(Fn fn) implements Op {}

    /** An affine index map: the element at {@code index} is the source's element {@code offset + index . strides}. */
    record View(long offset, List<Long> strides) implements Op {}

    /** Folds the axes from {@code from} up to {@code to} with ADD, MIN or MAX, in an order that a device may choose. */
    record Reduce(Fn fn, int from, int to) implements Op {}

    record Concat(int axis) implements Op {}

    /** Running sums along the last axis. */
    record Scan() implements Op {}

    /** Takes elements of the first source at the i32 row-major indices in the second, which are clamped. */
    record Gather() implements Op {}

    /** The i32 indices of the greatest entries along the last axis, NaN first, and ties by index. */
    record SelectK() implements Op {}

    /** Products of {@code batch} pairs of float matrices, m by k and k by n. */
    record MatMul(int batch, int m, int k, int n) implements Op {}

    /**
     * The Fourier transform of real floats along the last axis. It gives {@code [..., 2, n/2+1]}, real parts first, or
     * with {@code power} the squared magnitudes {@code [..., n/2+1]}.
     */
    record Fft(boolean power) implements Op {}
}
