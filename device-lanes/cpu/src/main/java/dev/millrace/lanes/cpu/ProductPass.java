package dev.millrace.lanes.cpu;

import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.util.List;
import java.util.function.Supplier;

/** Runs a matrix product. Where all rows are multiplied by one constant matrix, a whole tile is one product. */
final class ProductPass implements Pass {
    private final Op.MatMul shape;
    private final Access left;
    private final Access right;
    private final boolean shared;
    private final Walk walk;
    private final ProductTile full;
    private final Supplier<Tiered> fullRoutine;

    /** For products with fewer lines than a full tile has. */
    private final ProductTile thin;

    private final Supplier<Tiered> thinRoutine;

    ProductPass(Node product, List<Access> operands, Loop epilogue, Routines routines) {
        shape = (Op.MatMul) product.op();
        left = operands.get(0);
        right = operands.get(1);
        shared = sharesRightOperand(product, operands);
        walk = Walk.of(product, left);
        full = ProductTile.full(product, epilogue, walk, shared);
        thin = full.thin();
        fullRoutine = routines.lazily(full);
        thinRoutine = routines.lazily(thin);
    }

    /** Whether the left operands of all rows are multiplied by the same right one. */
    static boolean sharesRightOperand(Node product, List<Access> operands) {
        return ((Op.MatMul) product.op()).batch() == 1 && operands.get(1).slot().rowStride() == 0;
    }

    @Override
    public boolean run(long[] slots, int rows) {
        int[] lengths = full.lengths(walk.lengths(shared ? rows : 1));
        ProductTile tile = full.fits(lengths) ? full : thin;
        Tiered routine = (full.fits(lengths) ? fullRoutine : thinRoutine).get();
        long[] pointers = new long[tile.pointerCount()];
        int operands = tile.cursors.size();
        long width = left.element().bytes();
        boolean vector = false;
        for (int row = 0; row < (shared ? 1 : rows); row++) {
            for (long matrix = 0; matrix < shape.batch(); matrix++) {
                tile.cursors.start(slots, row, pointers);
                // Only a shared product has an epilogue, so with several matrices the first pointer is the result's.
                pointers[0] += matrix * shape.m() * shape.n() * width;
                pointers[operands] = left.address(slots, row) + matrix * shape.m() * shape.k() * width;
                pointers[operands + 1] = right.address(slots, row) + matrix * shape.k() * shape.n() * width;
                vector = routine.run(tile, pointers, lengths, true);
            }
        }
        return vector;
    }

    @Override
    public long work() {
        return (long) shape.batch() * shape.m() * shape.n() * shape.k();
    }

    @Override
    public String listing() {
        return "for each row, " + left.slot() + " @ " + right.slot() + " as " + shape.batch() + " x [" + shape.m() + ","
                + shape.k() + "] @ [" + shape.k() + "," + shape.n() + "]: " + full.cursors + "\n" + full.listing();
    }
}
