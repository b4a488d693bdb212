package dev.millrace.engine.plan;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.Kernel;
import dev.millrace.engine.graph.Fusion;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import java.util.ArrayList;
import java.util.List;

/**
 * Row-wise steps fused into one kernel. The kernel's outputs are the failure flag and the filters' flag, where
 * there is one, and then the computed columns. With the flags first, each step's checks land in the loop of its values.
 *
 * @param columns the node of each output column; those that are inputs pass through without a copy
 */
public record Chain(Fusion fusion, List<Node> columns, Program program, Kernel kernel) {
    public static Chain compile(Fusion fusion, Schema output, Device device) {
        List<Node> columns = output.names().stream().map(fusion::column).toList();
        List<Node> results = new ArrayList<>();
        fusion.fails().ifPresent(results::add);
        fusion.passes().ifPresent(results::add);
        columns.stream().filter(Chain::isComputed).forEach(results::add);
        Program program = Program.of(results);
        return new Chain(fusion, columns, program, device.compile(program));
    }

    public static boolean isComputed(Node column) {
        return !(column.op() instanceof Op.Input);
    }
}
