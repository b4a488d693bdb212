package dev.millrace.lanes.cuda.code;

import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import dev.millrace.engine.ir.Views;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides which values go through memory. All others are computed in registers, inside the one kernel that uses them. */
final class Storage {
    /** Bounds the recursion that writes a kernel. */
    private static final int DEEPEST = 128;

    private static final int READS_WORTH_A_COPY = 4;

    /** The stored node that a node is computed for, or null if there are several, and how far below that it lies. */
    private record Use(@Nullable Node root, int depth) {
        Use and(Use other) {
            return new Use(Objects.equals(root, other.root) ? root : null, Math.max(depth, other.depth));
        }
    }

    private Storage() {}

    static Set<Node> storedNodes(Program program) {
        Set<Node> stored = new HashSet<>(program.outputs());
        Map<Node, Use> uses = new HashMap<>();
        for (Node node : program.nodes().reversed()) {
            Use use = uses.getOrDefault(node, new Use(node, 0));
            boolean mustStore = switch (node.op()) {
                case Op.View _ -> use.depth() > DEEPEST && isReshape(node);
                case Op.Elementwise _, Op.Gather _ -> use.root() == null || use.depth() > DEEPEST;
                default -> true;
            };
            if (mustStore) {
                stored.add(node);
            }
            Use below = stored.contains(node) ? new Use(node, 1) : new Use(use.root(), use.depth() + 1);
            node.sources().forEach(source -> uses.merge(source, below, Use::and));
            stored.addAll(readAtRandom(node));
        }
        return stored;
    }

    /** The sources whose elements are read repeatedly or out of order. */
    private static List<Node> readAtRandom(Node node) {
        return switch (node.op()) {
            case Op.View _ when !isReshape(node) -> node.sources();
            case Op.Gather _, Op.SelectK _ -> List.of(node.source(0).base());
            case Op.MatMul product
            when Gemm.weights(node) == null -> List.of(node.source(0).base(), sideBySide(node.source(1), product));
            default -> List.of();
        };
    }

    /** Neighbouring threads read along a line of the right operand, so a scattered one that is read often is copied. */
    private static Node sideBySide(Node right, Op.MatMul product) {
        long[] strides = Views.strides(right);
        boolean isScattered = product.n() > 1 && Math.abs(strides[strides.length - 1]) > 1;
        return isScattered && product.m() >= READS_WORTH_A_COPY ? right : right.base();
    }

    static boolean isReshape(Node view) {
        return Views.isDense(view)
                && Views.offset(view) == 0
                && view.type().size() == view.base().type().size();
    }
}
