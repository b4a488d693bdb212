package dev.millrace.scheduler;

import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import java.util.EnumSet;
import java.util.Set;

/** A device-neutral estimate of the work in a program. */
final class Cost {
    private static final Set<Fn> TRANSCENDENTAL =
            EnumSet.of(Fn.EXP, Fn.LOG, Fn.LOG1P, Fn.SIN, Fn.COS, Fn.TANH, Fn.ERF, Fn.POW, Fn.ATAN2);

    private Cost() {}

    /** The arithmetic operations for one row. */
    static long operations(Program program) {
        return program.nodes().stream().mapToLong(Cost::operations).sum();
    }

    private static long operations(Node node) {
        long size = node.type().size();
        return switch (node.op()) {
            case Op.Input _, Op.Constant _, Op.View _ -> 0;
            case Op.Elementwise map -> TRANSCENDENTAL.contains(map.fn()) ? 16 * size : size;
            case Op.Concat _, Op.Gather _, Op.Scan _ -> size;
            case Op.Reduce _, Op.SelectK _ -> node.source(0).type().size();
            case Op.MatMul product -> size * product.k();
            case Op.Fft _ ->
                3L
                        * node.source(0).type().size()
                        * (Integer.SIZE
                                - Integer.numberOfLeadingZeros(
                                        node.source(0).shape().dim(-1)));
        };
    }
}
