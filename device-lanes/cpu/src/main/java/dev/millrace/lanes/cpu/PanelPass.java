package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Elements;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Supplier;

/**
 * Runs a large product with constant weights, which are laid out in panels of {@link PanelTile#WIDTH} columns. The last
 * panel moves back to overlap its neighbour, and the last tile repeats a line, so neither is ever partial.
 */
final class PanelPass implements Pass {
    /** Below this many multiply-adds for a row, a routine of the product's own, with its epilogue, is faster. */
    private static final long LEAST_WORK = 1 << 20;

    /** This many lines of the left operand stay in the cache while every panel passes over them. */
    private static final int BLOCK_LINES = 32 * PanelTile.LINES;

    private final Op.MatMul shape;
    private final Access left;
    private final Access panels;
    private final Access result;
    private final List<Walk.Axis> lines;
    private final int[] lengths;
    private final Supplier<Tiered> routine;

    PanelPass(Node product, List<Access> operands, Access result, Routines routines) {
        shape = (Op.MatMul) product.op();
        left = operands.get(0);
        panels = operands.get(1);
        this.result = result;
        Walk walk = Walk.of(product, left);
        lines = walk.lines();
        int inner = walk.sums().getLast().length();
        lengths = new int[] {PanelTile.WIDTH, shape.k() / inner, inner, (int) outerBytes(walk)};
        routine = routines.lazily(PanelTile.F32);
    }

    static boolean suits(Node product, Access left) {
        Op.MatMul shape = (Op.MatMul) product.op();
        Walk walk = Walk.of(product, left);
        return product.element() == DType.F32
                && product.source(1).op() instanceof Op.Constant
                && shape.batch() == 1
                && shape.n() >= PanelTile.WIDTH
                && (long) shape.m() * shape.n() * shape.k() >= LEAST_WORK
                && (walk.sums().size() == 1 || walk.sums().size() == 2)
                && walk.sums().getLast().leftStride() == 1
                && Math.abs(outerBytes(walk)) * walk.sums().getFirst().length() <= Integer.MAX_VALUE;
    }

    private static long outerBytes(Walk walk) {
        return walk.sums().getFirst().leftStride() * Float.BYTES;
    }

    /** The constant right operand of a product, in panels of some columns, one after another. */
    static Node inPanels(Node product, int width) {
        Op.MatMul shape = (Op.MatMul) product.op();
        MemorySegment weights = ((Op.Constant) product.source(1).op()).value().data();
        Type type = Type.of(product.element(), Math.ceilDiv(shape.n(), width) * width * shape.k());
        MemorySegment packed = Elements.onHeap(type.bytes());
        long bytes = product.element().bytes();
        for (int line = 0; line < type.size() / width; line++) {
            long from = (long) (line % shape.k()) * shape.n() + firstColumn(line / shape.k(), width, shape);
            MemorySegment.copy(weights, from * bytes, packed, line * bytes * width, bytes * width);
        }
        return Node.constant(Tensor.copyOf(type, packed));
    }

    private static int firstColumn(int panel, int width, Op.MatMul shape) {
        return Math.min(panel * width, shape.n() - width);
    }

    @Override
    public boolean run(long[] slots, int rows) {
        Tiered tile = routine.get();
        long[] pointers = new long[PanelTile.F32.pointerCount()];
        long[] starts = new long[BLOCK_LINES];
        long allLines = (long) rows * shape.m();
        boolean vector = false;
        for (long first = 0; first < allLines; first += BLOCK_LINES) {
            int count = (int) Math.min(BLOCK_LINES, allLines - first);
            for (int line = 0; line < count; line++) {
                starts[line] = left.address(slots, 0) + offsetBytes(first + line);
            }
            for (int panel = 0; panel * PanelTile.WIDTH < shape.n(); panel++) {
                pointers[0] = panels.address(slots, 0) + (long) panel * shape.k() * PanelTile.WIDTH * Float.BYTES;
                long corner = result.address(slots, 0)
                        + (first * shape.n() + firstColumn(panel, PanelTile.WIDTH, shape)) * Float.BYTES;
                for (int top = 0; top < count; top += PanelTile.LINES) {
                    for (int i = 0; i < PanelTile.LINES; i++) {
                        int line = Math.min(top + i, count - 1);
                        pointers[1 + i] = starts[line];
                        pointers[1 + PanelTile.LINES + i] = corner + (long) line * shape.n() * Float.BYTES;
                    }
                    vector = tile.run(PanelTile.F32, pointers, lengths, true);
                }
            }
        }
        return vector;
    }

    /** Where a line of the left operand starts, counting lines over all rows. */
    private long offsetBytes(long line) {
        long offset = 0;
        long rest = line;
        for (int axis = 0; axis < lines.size(); axis++) {
            offset += rest / lines.get(axis).step() * lines.get(axis).leftStride();
            rest %= lines.get(axis).step();
        }
        return offset * Float.BYTES;
    }

    @Override
    public long work() {
        return (long) shape.m() * shape.n() * shape.k();
    }

    @Override
    public String listing() {
        return "for each row, " + left.slot() + " @ " + panels.slot() + " as [" + shape.m() + "," + shape.k() + "] @ ["
                + shape.k() + "," + shape.n() + "] into " + result.slot() + "\n" + PanelTile.F32.listing();
    }
}
