package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * Ends a loop after an approximation, where another or a cast to a wider type comes next. The processor overlaps more
 * turns of two short loops than of one long one, and wider elements would halve the lanes. Cheap work is never left in a
 * loop of its own, which would only wait for memory.
 */
final class Fission {
    /** The values that an approximation has led to since their loop began. */
    private final Set<Node> costly = new HashSet<>();

    Node rewrite(Node node) {
        if (!(node.op() instanceof Op.Elementwise(Fn fn))) {
            return node;
        }
        if (fn == Fn.CAST && narrowsToBytes(node)) {
            return throughMemory(node.source(0).cast(DType.I32)).cast(node.element());
        }
        boolean followsCostly = node.sources().stream().anyMatch(costly::contains);
        boolean isApproximated = Approximations.of(node).isPresent();
        boolean widens =
                fn == Fn.CAST && node.element() == DType.F64 && node.source(0).element() == DType.F32;
        // Processors with more registers also see further ahead.
        boolean splits = followsCostly && (widens || (isApproximated && Simd.HAS_FEW_REGISTERS));
        Node result = splits ? Node.of(node.op(), node.type(), List.of(throughMemory(node.source(0)))) : node;
        if (isApproximated || (followsCostly && !splits)) {
            costly.add(result);
        }
        return result;
    }

    /** Too few 64-bit elements fill a short vector for their bytes to be stored as one. */
    private static boolean narrowsToBytes(Node cast) {
        return Simd.HAS_FEW_REGISTERS
                && cast.source(0).element().bytes() == Long.BYTES
                && (cast.element() == DType.I8 || cast.element() == DType.U8);
    }

    /** A view is always loaded, even one that changes nothing. */
    private static Node throughMemory(Node value) {
        List<Long> strides = LongStream.of(value.shape().strides()).boxed().toList();
        return Node.of(new Op.View(0, strides), value.type(), List.of(value));
    }
}
