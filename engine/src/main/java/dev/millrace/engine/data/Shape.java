package dev.millrace.engine.data;

import dev.millrace.engine.error.PipelineException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The lengths of a tensor's axes. A scalar has none. */
public final class Shape {
    public static final Shape SCALAR = new Shape(new int[0], 1);
    public static final int MAX_RANK = 16;

    private final int[] dims;
    private final int size;

    private Shape(int[] dims, int size) {
        this.dims = dims;
        this.size = size;
    }

    public static Shape of(int... dims) {
        if (dims.length > MAX_RANK) {
            throw new PipelineException("a tensor has at most " + MAX_RANK + " axes, not " + dims.length);
        }
        long size = 1;
        for (int dim : dims) {
            size *= dim;
            if (dim < 1) {
                throw new PipelineException(
                        "every axis needs at least one entry, but the shape is " + Arrays.toString(dims));
            }
            if (size > Integer.MAX_VALUE) {
                throw new PipelineException("the shape " + Arrays.toString(dims)
                        + " needs too much memory: a row's tensor has at most 2^31 - 1 elements");
            }
        }
        return new Shape(dims.clone(), (int) size);
    }

    public int rank() {
        return dims.length;
    }

    /** The length of an axis; a negative one counts from the end. */
    public int dim(int axis) {
        return dims[axis < 0 ? axis + dims.length : axis];
    }

    public int[] dims() {
        return dims.clone();
    }

    /** The number of elements. */
    public int size() {
        return size;
    }

    /** The axes from {@code from} up to but without {@code to}. */
    public Shape axes(int from, int to) {
        return of(Arrays.copyOfRange(dims, from, to));
    }

    /** This shape with the axes from {@code from} up to {@code to} replaced. */
    public Shape splice(int from, int to, int... replacement) {
        int[] spliced = Arrays.copyOf(dims, dims.length - (to - from) + replacement.length);
        System.arraycopy(replacement, 0, spliced, from, replacement.length);
        System.arraycopy(dims, to, spliced, from + replacement.length, dims.length - to);
        return of(spliced);
    }

    public Shape with(int axis, int length) {
        return splice(axis, axis + 1, length);
    }

    /** The element strides of the row-major layout. */
    public long[] strides() {
        long[] strides = new long[dims.length];
        long stride = 1;
        for (int axis = dims.length - 1; axis >= 0; axis--) {
            strides[axis] = stride;
            stride *= dims[axis];
        }
        return strides;
    }

    /** The shape that both stretch to under NumPy's rule. */
    public Shape broadcast(Shape other) {
        int[] both = new int[Math.max(rank(), other.rank())];
        for (int back = 1; back <= both.length; back++) {
            int mine = back <= rank() ? dim(-back) : 1;
            int theirs = back <= other.rank() ? other.dim(-back) : 1;
            if (mine != theirs && mine != 1 && theirs != 1) {
                throw new PipelineException("the shapes " + this + " and " + other + " do not broadcast");
            }
            both[both.length - back] = Math.max(mine, theirs);
        }
        return of(both);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Shape shape && Arrays.equals(dims, shape.dims);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(dims);
    }

    @Override
    public String toString() {
        return Arrays.toString(dims).replace(" ", "");
    }
}
