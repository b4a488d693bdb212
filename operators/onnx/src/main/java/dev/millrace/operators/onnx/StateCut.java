package dev.millrace.operators.onnx;

import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Program;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Cuts an imported model in two. What does not depend on the state, which is most of a typical model, is a row-wise
 * step: it fuses, and runs on all lanes in full batches. Only the rest has to wait for each key's previous row.
 */
final class StateCut {
    private final List<String> reasons;

    /** The outputs, and then the flag of each fault. */
    private final Program whole;

    private final List<Node> states;

    /** The values that cross the cut. */
    private final SequencedSet<Node> handedOver = new LinkedHashSet<>();

    StateCut(List<Node> outputs, SequencedMap<String, Node> faults, List<Node> states) {
        this.states = states;
        reasons = List.copyOf(faults.keySet());
        whole = Program.of(
                Stream.concat(outputs.stream(), faults.values().stream()).toList());
        Set<Node> stateful = new HashSet<>(states);
        List<Node> read = new ArrayList<>(whole.outputs());
        for (Node node : whole.nodes()) {
            if (node.sources().stream().anyMatch(stateful::contains)) {
                stateful.add(node);
                read.addAll(node.sources());
            }
        }
        read.stream()
                .map(Node::base)
                .filter(node -> !stateful.contains(node) && !node.isConstant())
                .forEach(handedOver::add);
    }

    List<Step> steps(Binding binding, String runtime) {
        SequencedMap<String, Node> hidden = new LinkedHashMap<>();
        handedOver.forEach(node -> hidden.put(Attachment.HIDDEN + hidden.size(), node));
        Map<Node, Node> inputs = new HashMap<>();
        Stream.concat(handedOver.stream(), states.stream())
                .forEach(node -> inputs.put(node, Node.input(inputs.size(), node.type())));
        Program rest = whole.substitute(inputs);
        return List.of(
                new RowStep.Model(
                        binding.entries(""),
                        binding.constants,
                        hidden,
                        Map.of(),
                        runtime + "; here, the part that needs no state"),
                new Stateful(
                        new Attachment(
                                List.copyOf(hidden.keySet()),
                                binding.byColumn(
                                        rest.outputs().stream().map(Node::type).toList())),
                        binding.states.stream().map(Binding.State::type).toList(),
                        binding.keys,
                        context -> new KernelCalls(rest, reasons, context),
                        runtime + "; here, the part that needs the state, batched across keys"));
    }
}
