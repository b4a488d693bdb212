package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.ir.Fn;
import java.util.stream.IntStream;

/**
 * Some lines of a product, for one panel of its right operand. Nothing about the product is in the code, so every layer
 * of a network runs as vectors once the JIT compiler has finished with this one routine.
 *
 * <p>The pointers are the panel, then each line of the left operand, and then each line of the result. The lengths are
 * the panel's width, the two loops over the inner axis, and the bytes that a turn of the outer one moves on the left.
 */
enum PanelTile implements Blueprint {
    F32;

    private static final int VECTORS = 2;

    static final int LINES = ProductTile.TOTALS / VECTORS;
    static final int WIDTH = 32;

    private static final int LINE_BYTES = WIDTH * Float.BYTES;
    private static final int REHEARSED_TERMS = 24;

    @Override
    public void emit(Code code) {
        int outer = code.lengthArgument(1);
        int inner = code.lengthArgument(2);
        int outerBytes = code.lengthArgument(3);
        code.loop(code.integer(0), code.lengthArgument(0), VECTORS * code.lanes(), column -> {
            int panel = code.advance(code.pointerArgument(0), column, Float.BYTES);
            Code.Value[] totals = IntStream.range(0, LINES * VECTORS)
                    .mapToObj(_ -> code.constant(DType.F32, 0))
                    .toArray(Code.Value[]::new);
            code.loop(code.integer(0), outer, 1, turn -> {
                int right = code.advance(panel, code.multiply(turn, inner), LINE_BYTES);
                int ahead = code.multiply(turn, outerBytes);
                int[] left = IntStream.range(0, LINES)
                        .map(line -> code.advance(code.pointerArgument(1 + line), ahead, 1))
                        .toArray();
                code.sumLoop(inner, term -> accumulate(code, left, right, term, totals));
            });
            for (int line = 0; line < LINES; line++) {
                int result = code.advance(code.pointerArgument(1 + LINES + line), column, Float.BYTES);
                for (int vector = 0; vector < VECTORS; vector++) {
                    code.store(totals[line * VECTORS + vector], DType.F32, at(code, result, vector));
                }
            }
        });
    }

    private static void accumulate(Code code, int[] left, int right, int term, Code.Value[] totals) {
        int across = code.stride(right, term, LINE_BYTES);
        Code.Value[] vectors = IntStream.range(0, VECTORS)
                .mapToObj(vector -> code.load(DType.F32, at(code, across, vector), 1))
                .toArray(Code.Value[]::new);
        for (int line = 0; line < LINES; line++) {
            Code.Value factor = code.load(DType.F32, at(code, code.stride(left[line], term, Float.BYTES), 0), 0);
            for (int vector = 0; vector < VECTORS; vector++) {
                Code.Value total = totals[line * VECTORS + vector];
                code.assign(total, code.apply(Fn.FMA, DType.F32, factor, vectors[vector], total));
            }
            code.fence(line + 1, LINES, VECTORS);
        }
    }

    private static Code.Address at(Code code, int pointer, int vector) {
        return new Code.Address(pointer, (long) vector * code.lanes() * Float.BYTES);
    }

    @Override
    public int lanes() {
        return Simd.lanes(WIDTH / VECTORS, Float.BYTES, Float.BYTES);
    }

    @Override
    public String listing() {
        return "  the shared product, " + LINES + " lines by panels of " + WIDTH + ", "
                + (lanes() == 1 ? "scalar" : lanes() + " lanes") + "\n";
    }

    @Override
    public int[] rehearsalLengths() {
        return new int[] {WIDTH, 2, REHEARSED_TERMS, Float.BYTES};
    }

    @Override
    public int pointerCount() {
        return 1 + 2 * LINES;
    }

    @Override
    public long rehearsalReachBytes() {
        return 2L * REHEARSED_TERMS * LINE_BYTES;
    }
}
