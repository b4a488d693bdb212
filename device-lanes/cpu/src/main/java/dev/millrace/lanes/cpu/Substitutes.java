package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;

/** Rewrites the exact operations that vectors have no instruction for, as others that give the same bits. */
final class Substitutes {
    private Substitutes() {}

    /** The program with both the approximations and these substitutes in it. */
    static Program withArithmetic(Program program) {
        return program.rewrite(Approximations::rewrite)
                .rewrite(Substitutes::rewrite)
                .merged()
                .rewrite(new Ranges()::rewrite);
    }

    private static Node rewrite(Node node) {
        if (!(node.op() instanceof Op.Elementwise(Fn fn))) {
            return node;
        }
        Node x = node.source(0);
        boolean isLacking = Simd.LACKS_LONG_CASTS && x.element() == DType.I64;
        return switch (fn) {
            case RINT -> rint(x);
            case ABS -> isLacking ? x.lt(x.like(0)).select(x.neg(), x) : node;
            case CAST -> isLacking && node.element() == DType.F64 ? toDouble(x) : node;
            case FLOOR_DIV, MOD -> x.element() == DType.I32 ? divide(fn, x, node.source(1)) : node;
            default -> node;
        };
    }

    /** Adding a number that has no fraction bits rounds them away. */
    static Node rint(Node x) {
        DType bits = Simd.twin(x.element());
        Node whole = x.like(x.element() == DType.F32 ? 0x1p23 : 0x1p52);
        Node size = x.abs();
        Node sign = x.bitcast(bits).and(Node.ofLong(bits, bits.min()));
        return size.lt(whole)
                .select(size.add(whole).sub(whole).bitcast(bits).or(sign).bitcast(x.element()), x);
    }

    /** Each half becomes the low bits of a power of two, and one addition rounds their sum. */
    private static Node toDouble(Node x) {
        Node half = Node.ofLong(DType.I64, 0xffff_ffffL);
        Node low = x.and(half)
                .or(Node.ofLong(DType.I64, Double.doubleToRawLongBits(0x1p52)))
                .bitcast(DType.F64);
        Node high = x.apply(Fn.SHIFT_RIGHT, x.like(Integer.SIZE))
                .and(half)
                .apply(Fn.XOR, Node.ofLong(DType.I64, Double.doubleToRawLongBits(0x1p84 + 0x1p63)))
                .bitcast(DType.F64);
        return high.sub(high.like(0x1p84 + 0x1p63 + 0x1p52)).add(low);
    }

    /** The nearest whole quotient is the low bits of a sum in f64, and the sign of its rest says if it is too large. */
    private static Node divide(Fn fn, Node a, Node b) {
        Node quotient = a.cast(DType.F64).div(b.cast(DType.F64));
        Node nearest = quotient.add(quotient.like(0x1.8p52)).bitcast(DType.I64).cast(DType.I32);
        Node zero = a.like(0);
        Node rest = a.sub(nearest.mul(b));
        Node overshoots = rest.ne(zero).and(rest.apply(Fn.XOR, b).lt(zero));
        Node result = fn == Fn.MOD
                ? overshoots.select(rest.add(b), rest)
                : overshoots.select(nearest.sub(a.like(1)), nearest);
        return b.eq(zero).select(zero, result);
    }
}
