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
    private final ProductTile tile;
    private final Supplier<Tiered> routine;

    ProductPass(Node product, List<Access> operands, Loop epilogue, Routines routines) {
        shape = (Op.MatMul) product.op();
        left = operands.get(0);
        right = operands.get(1);
        shared = sharesRightOperand(product, operands);
        tile = new ProductTile(
                product, epilogue, shared && shape.m() == 1 ? left.slot().rowStride() : shape.k());
        routine = routines.lazily(tile);
    }

    /** Whether the left operands of consecutive rows form one tall matrix, to be multiplied by the same right one. */
    static boolean sharesRightOperand(Node product, List<Access> operands) {
        Op.MatMul shape = (Op.MatMul) product.op();
        boolean stacks = shape.m() == 1 || operands.get(0).slot().rowStride() == (long) shape.m() * shape.k();
        return shape.batch() == 1 && operands.get(1).slot().rowStride() == 0 && stacks;
    }

    @Override
    public boolean run(long[] slots, int rows) {

        int[] lengths = {shared ? Math.multiplyExact(rows, shape.m()) : shape.m(), shape.n(), shape.k()};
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
                vector = routine.get().run(tile, pointers, lengths, true);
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
                + shape.k() + "] @ [" + shape.k() + "," + shape.n() + "]: " + tile.cursors + "\n" + tile.listing();
    }
}
