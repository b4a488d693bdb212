package dev.millrace.engine.ir;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** A function from a row's columns to some outputs, with its nodes in an order of evaluation and none repeated. */
public final class Program {
    private final List<Node> outputs;
    private final List<Node> nodes;

    private Program(List<Node> outputs) {
        this.outputs = outputs;
        nodes = order(outputs);
    }

    public static Program of(List<Node> outputs) {
        return new Program(outputs).merged();
    }

    public List<Node> outputs() {
        return outputs;
    }

    /** Every node, after its sources. */
    public List<Node> nodes() {
        return nodes;
    }

    /** Replaces each node, sources first, with what a rule makes of it. */
    public Program rewrite(UnaryOperator<Node> rule) {
        return rewrite(Map.of(), rule);
    }

    /** Puts others in the place of some of its nodes. */
    public Program substitute(Map<Node, Node> substitutes) {
        return rewrite(substitutes, node -> node);
    }

    private Program rewrite(Map<Node, Node> substitutes, UnaryOperator<Node> rule) {
        Map<Node, Node> replaced = new HashMap<>(substitutes);
        for (Node node : nodes) {
            List<Node> sources = node.sources().stream()
                    .map(source -> requireNonNull(replaced.get(source)))
                    .toList();
            replaced.computeIfAbsent(
                    node,
                    _ -> rule.apply(sources.equals(node.sources()) ? node : Node.of(node.op(), node.type(), sources)));
        }
        return new Program(outputs.stream()
                .map(output -> requireNonNull(replaced.get(output)))
                .toList());
    }

    /** This program with nodes that mean the same made one. */
    public Program merged() {
        Map<List<Object>, Node> seen = new HashMap<>();
        return rewrite(node -> seen.computeIfAbsent(List.of(node.op(), node.type(), node.sources()), _ -> node));
    }

    /** Sorts without recursion, as a long chain of steps makes a deep graph. */
    private static List<Node> order(List<Node> outputs) {
        Set<Node> done = new LinkedHashSet<>();
        Set<Node> opened = new HashSet<>();
        Deque<Node> stack = new ArrayDeque<>(outputs);
        while (!stack.isEmpty()) {
            Node node = stack.getFirst();
            if (opened.add(node)) {
                node.sources().reversed().forEach(stack::push);
            } else {
                done.add(stack.pop());
            }
        }
        return List.copyOf(done);
    }
}
