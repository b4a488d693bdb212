package dev.millrace.engine.plan;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.device.Accelerator;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.Kernel;
import dev.millrace.engine.device.WorkQueue;
import dev.millrace.engine.graph.Fusion;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import java.util.List;
import java.util.stream.Stream;

/**
 * Row-wise steps fused into one kernel. The kernel's outputs are the failure flag and the filters' flag, where
 * there is one, and then the computed columns. With the flags first, each step's checks land in the loop of its values.
 * On an accelerator the two flags are one column of verdicts, which crosses in one copy.
 *
 * @param columns the node of each output column; those that are inputs pass through without a copy
 */
public record Chain(Fusion fusion, List<Node> columns, Program program, Kernel kernel) {
    public static Chain compile(Fusion fusion, Schema output, Device device) {
        List<Node> columns = output.names().stream().map(fusion::column).toList();
        Program program = program(fusion, output);
        return new Chain(
                fusion,
                columns,
                program,
                device.compile(device instanceof Accelerator ? withVerdict(fusion, output) : program));
    }

    /** The work of a chain, wherever it runs. */
    public static Program program(Fusion fusion, Schema output) {
        return program(Stream.concat(fusion.fails().stream(), fusion.passes().stream()), fusion, output);
    }

    private static Program program(Stream<Node> flags, Fusion fusion, Schema output) {
        return Program.of(
                Stream.concat(flags, output.names().stream().map(fusion::column).filter(Chain::isComputed))
                        .toList());
    }

    private static Program withVerdict(Fusion fusion, Schema output) {
        Node kept =
                fusion.passes().orElse(Node.ofLong(DType.BOOL, WorkQueue.KEPT)).cast(DType.I8);
        Node verdict = fusion.fails()
                .map(fails -> fails.select(Node.ofLong(DType.I8, WorkQueue.BAD), kept))
                .orElse(kept);
        return program(dropsRows(fusion) ? Stream.of(verdict) : Stream.empty(), fusion, output);
    }

    public boolean dropsRows() {
        return dropsRows(fusion);
    }

    private static boolean dropsRows(Fusion fusion) {
        return fusion.passes().isPresent() || !fusion.checks().isEmpty();
    }

    public static boolean isComputed(Node column) {
        return !(column.op() instanceof Op.Input);
    }
}
