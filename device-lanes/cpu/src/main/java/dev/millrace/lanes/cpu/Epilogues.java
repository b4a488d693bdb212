package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import dev.millrace.engine.ir.Views;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the element-wise work, such as a bias and an activation, that a product can do before it stores its result. */
final class Epilogues {
    /** An epilogue is repeated for each register of the product's tile. */
    private static final int MOST_OPERATIONS = 4;

    private final Map<Node, List<Node>> readers = new HashMap<>();
    private final Set<Node> outputs;

    Epilogues(Program program) {
        outputs = Set.copyOf(program.outputs());
        for (Node node : program.nodes()) {
            node.sources()
                    .forEach(source -> readers.computeIfAbsent(source, _ -> new ArrayList<>())
                            .add(node));
        }
    }

    /** The longest run of nodes after a product that leaves only one value to store. */
    Set<Node> after(Node product) {
        Set<Node> taken = new LinkedHashSet<>(List.of(product));
        Set<Node> best = Set.of();
        while (taken.size() <= MOST_OPERATIONS) {
            Optional<Node> next = taken.stream()
                    .flatMap(this::readersOf)
                    .filter(node -> !taken.contains(node) && fits(node, product.element(), taken))
                    .findFirst();
            if (next.isEmpty()) {
                break;
            }
            taken.add(next.get());
            List<Node> stored = taken.stream()
                    .filter(node -> outputs.contains(node) || !readersOf(node).allMatch(taken::contains))
                    .toList();
            best = stored.size() == 1 && stored.getFirst().element() == product.element() ? Set.copyOf(taken) : best;
        }
        return best;
    }

    private Stream<Node> readersOf(Node node) {
        return readers.getOrDefault(node, List.of()).stream();
    }

    private static boolean fits(Node node, DType type, Set<Node> taken) {
        return node.op() instanceof Op.Elementwise(Fn fn)
                && Simd.computes(node)
                && (node.element() == type || fn.isComparison())
                && node.sources().stream()
                        .allMatch(source -> taken.contains(source) || (source.element() == type && isBias(source)));
    }

    /** Whether a value is a constant that varies along the last axis at most. */
    private static boolean isBias(Node node) {
        long[] strides = Views.strides(node);
        return node.isConstant()
                && IntStream.range(0, strides.length)
                        .allMatch(axis -> strides[axis] == 0
                                || node.shape().dim(axis) == 1
                                || (axis == strides.length - 1 && strides[axis] == 1));
    }
}
