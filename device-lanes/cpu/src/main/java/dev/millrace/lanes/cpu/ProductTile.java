package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A matrix product as a tile of totals that stay in registers while the inner axis is summed, and go through the
 * epilogue before they are stored. Tiles at the edges move back and overlap their neighbours, so none is partial. The
 * lengths are those of m, n and k.
 */
final class ProductTile implements Blueprint {
    final Cursors cursors;

    private final Node product;
    private final Loop epilogue;
    private final long leftStride;
    private final int n;
    private final int lanes;

    ProductTile(Node product, Loop loop, long leftStride) {
        this.product = product;
        this.leftStride = leftStride;
        n = ((Op.MatMul) product.op()).n();
        epilogue = asMatrix(loop);
        cursors = new Cursors(epilogue.accesses(), List.of(0, 1));
        int width = product.element().bytes();
        lanes = Simd.lanes(n, width, width);
    }

    /** The loop over two axes: the lines of the result and their entries. What it loads is the same on each line. */
    private Loop asMatrix(Loop loop) {
        Loop matrix = new Loop(loop.kind, loop.domain);
        loop.loads.forEach((node, access) -> matrix.loads.put(
                node,
                new Access(
                        access.slot(),
                        access.offset(),
                        List.of(0L, n == 1 ? 0 : access.strides().getLast()))));
        matrix.body.addAll(loop.body);
        loop.stores.forEach(store -> matrix.stores.add(
                new Loop.Store(store.value(), new Access(store.target().slot(), 0, List.of((long) n, 1L)), null)));
        return matrix;
    }

    /** The vectors across a tile, chosen so that the tiles cover a line with little overlap. */
    private int tileColumns(int width) {
        int vectors = Math.ceilDiv(n, width);
        return Math.ceilDiv(vectors, Math.ceilDiv(vectors, Simd.BITS == 512 && width > 1 ? 4 : 2));
    }

    @Override
    public void emit(Code code) {
        int columns = tileColumns(code.lanes());
        int lines = columns == 1 ? 8 : 4;
        int zero = code.integer(0);
        int m = code.lengthArgument(0);
        int width = code.lengthArgument(1);
        int k = code.lengthArgument(2);
        int[] results = cursors.arguments(code);
        int left = code.pointerArgument(cursors.size());
        int right = code.pointerArgument(cursors.size() + 1);
        int bytes = product.element().bytes();
        code.loop(zero, width, columns * code.lanes(), firstColumn -> {
            int[] column = IntStream.range(0, columns)
                    .map(j -> code.clamp(firstColumn, j * code.lanes(), width, code.lanes()))
                    .toArray();
            int[] rights = IntStream.of(column)
                    .map(index -> code.advance(right, index, bytes))
                    .toArray();
            code.loop(zero, m, lines, firstLine -> {
                int[] line = IntStream.range(0, lines)
                        .map(i -> code.clamp(firstLine, i, m, 1))
                        .toArray();
                int[] lefts = IntStream.of(line)
                        .map(index -> code.advance(left, index, leftStride * bytes))
                        .toArray();
                Code.Value[] totals = IntStream.range(0, lines * columns)
                        .mapToObj(_ -> code.constant(product.element(), 0))
                        .toArray(Code.Value[]::new);
                code.loop(zero, k, 1, step -> accumulate(code, lefts, rights, step, totals));
                for (int i = 0; i < lines; i++) {
                    int[] start = cursors.advance(code, results, 0, line[i]);
                    for (int j = 0; j < columns; j++) {
                        Body body = new Body(epilogue, cursors, code, cursors.advance(code, start, 1, column[j]), 1);
                        body.define(product, totals[i * columns + j]);
                        Body.compute(List.of(body));
                        body.store(body::write);
                    }
                }
            });
        });
    }

    private void accumulate(Code code, int[] lefts, int[] rights, int step, Code.Value[] totals) {
        DType type = product.element();
        Code.Value[] across = IntStream.of(rights)
                .mapToObj(right ->
                        code.load(type, new Code.Address(code.advance(right, step, (long) n * type.bytes()), 0), 1))
                .toArray(Code.Value[]::new);
        for (int i = 0; i < lefts.length; i++) {
            Code.Value factor = code.load(type, new Code.Address(code.advance(lefts[i], step, type.bytes()), 0), 0);
            for (int j = 0; j < across.length; j++) {
                Code.Value total = totals[i * across.length + j];
                code.assign(total, code.apply(Fn.FMA, type, factor, across[j], total));
            }
        }
    }

    @Override
    public int lanes() {
        return lanes;
    }

    @Override
    public String listing() {
        return "  tiled product, left stride " + leftStride + ", right stride " + n + ", "
                + (lanes == 1 ? "scalar" : lanes + " lanes") + "\n" + Body.listing(epilogue, cursors);
    }

    @Override
    public int[] rehearsalLengths() {
        return new int[] {1, lanes, 24};
    }

    @Override
    public int pointerCount() {
        return cursors.size() + 2;
    }

    @Override
    public long rehearsalReachBytes() {
        int[] lengths = rehearsalLengths();
        return cursors.reachBytes(lengths)
                + (long) lengths[2] * n * product.element().bytes();
    }
}
