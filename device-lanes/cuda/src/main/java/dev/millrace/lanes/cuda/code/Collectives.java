package dev.millrace.lanes.cuda.code;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;

/** The kernels in which a warp or a block works together on one line. Each gives the threads that it needs for a row. */
final class Collectives {
    /** Up to this many terms for each thread, an f32 sum loses too little to matter. */
    private static final int SHORT_SUM = 32;

    private static final int LONGEST_FOR_WARP = 2048;

    private Collectives() {}

    /** Declares {@code row}, the item {@code i} within it, and the thread's place {@code member} in the item's group. */
    static long spread(Body body, int items, int group) {
        body.line("""
                i64 row = THREAD / %1$s / %2$s;
                i32 i = THREAD / %1$s %% %2$s, member = threadIdx.x %% %1$s;
                if (row >= rows) return;""", group, items);
        return (long) items * group;
    }

    static long reduce(Body body, Node node, Op.Reduce reduce, Slot target) {
        Shape shape = node.source(0).shape();
        int length = shape.axes(reduce.from(), reduce.to()).size();
        int inner = shape.axes(reduce.to(), shape.rank()).size();
        int group = groupSize(length, inner);
        String type = totalType(node.element(), reduce.fn() == Fn.ADD && length / group > SHORT_SUM);
        String fold = switch (reduce.fn()) {
            case ADD -> "plus";
            case MIN -> "least";
            default -> "greatest";
        };
        long threads = spread(body, node.type().size(), group);
        body.line("%s total = 0;", type);
        body.block("for (i32 j = member; j < %s; j += %s)".formatted(length, group), () -> {
            String index = body.declare("i32", "(i / %1$s * %2$s + j) * %1$s + i %% %1$s".formatted(inner, length));
            body.line(
                    "total = j == member ? %1$s : %2$s(total, (%3$s) %1$s);",
                    body.value(node.source(0), index), fold, type);
        });
        if (group > 1) {
            body.line("for (i32 d = 16; d; d /= 2) total = %s(total, __shfl_xor_sync(WHOLE_WARP, total, d));", fold);
        }
        if (group > Prelude.WARP) {
            body.line("""
                    __shared__ %s warps[BLOCK / 32];
                    if (member %% 32 == 0) warps[member / 32] = total;
                    __syncthreads();
                    if (member == 0) for (i32 w = 1; w < BLOCK / 32; w++) total = %s(total, warps[w]);""", type, fold);
        }
        body.block("if (member == 0)", () -> body.store(target, "i", "total"));
        return threads;
    }

    /** Neighbouring threads must read neighbouring elements: of one line, or else one of each line. */
    private static int groupSize(int length, int inner) {
        if (length < Prelude.WARP || inner >= Prelude.WARP) {
            return 1;
        }
        return length <= LONGEST_FOR_WARP ? Prelude.WARP : Prelude.BLOCK;
    }

    private static String totalType(DType element, boolean isLongSum) {
        if (element.isFloat()) {
            return isLongSum ? "f64" : Scalars.type(element);
        }
        return element.bytes() == Long.BYTES ? "i64" : "i32";
    }

    static long scan(Body body, Node node, Slot target) {
        int length = node.shape().dim(-1);
        String type = node.element().isFloat() ? "f64" : "i64";
        long threads = spread(body, node.type().size() / length, Prelude.WARP);
        body.line("%s carry = 0;", type);
        body.block("for (i32 start = 0; start < %s; start += 32)".formatted(length), () -> {
            String inside = "if (start + member < %s)".formatted(length);
            body.line("i32 at = i * %s + start + member;\n%s sum = 0;", length, type);
            body.block(inside, () -> body.line("sum = %s;", body.value(node.source(0), "at")));
            body.line("""
                    for (i32 d = 1; d < 32; d *= 2) {
                      %s before = __shfl_up_sync(WHOLE_WARP, sum, d);
                      if (member >= d) sum = plus(before, sum);
                    }
                    sum = plus(carry, sum);
                    carry = __shfl_sync(WHOLE_WARP, sum, 31);""", type);
            body.block(inside, () -> body.store(target, "at", "sum"));
        });
        return threads;
    }

    /** Each round finds the best entry that ranks below the last one found. */
    static long selectK(Body body, Node node, Slot target) {
        Node source = node.source(0);
        int length = source.shape().dim(-1);
        int k = node.shape().dim(-1);
        long threads = spread(body, node.type().size() / k, Prelude.WARP);
        body.line("i64 last = 0x7fffffffffffffffLL;\ni32 last_at = -1;");
        body.block("for (i32 place = 0; place < %s; place++)".formatted(k), () -> {
            body.line("i64 best = 0;\ni32 best_at = -1;");
            body.block(
                    "for (i32 j = member; j < %s; j += 32)".formatted(length),
                    () -> body.line(
                            """
                    i64 key = %s(%s);
                    if ((key < last || (key == last && j > last_at)) && (best_at < 0 || key > best)) best = key, best_at = j;""",
                            source.element().isFloat() ? "order_of" : "",
                            body.value(source, body.declare("i32", "i * %s + j".formatted(length)))));
            body.line("""
                    for (i32 d = 16; d; d /= 2) {
                      i64 key = __shfl_xor_sync(WHOLE_WARP, best, d);
                      i32 j = __shfl_xor_sync(WHOLE_WARP, best_at, d);
                      if (j >= 0 && (best_at < 0 || key > best || (key == best && j < best_at))) best = key, best_at = j;
                    }
                    last = best, last_at = best_at;""");
            body.block("if (member == 0)", () -> body.store(target, "i * " + k + " + place", "best_at"));
        });
        return threads;
    }
}
