package dev.millrace.operators.onnx;

import dev.millrace.engine.data.Shape;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import dev.millrace.operators.onnx.lowering.Importer;
import dev.millrace.operators.onnx.lowering.Operators;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A model in the tensor IR, for one row. Kernels batch it across rows, whatever batch it was exported for. */
final class Imported {
    private final Binding binding;
    private final int rows;
    private final List<Node> states = new ArrayList<>();
    private final Importer importer;

    /** Lowers a call whose batch holds the same row some number of times. */
    private Imported(Binding binding, int rows) {
        this.binding = binding;
        this.rows = rows;
        Map<String, Node> inputs = new HashMap<>();
        for (Binding.Input input : binding.inputs) {
            Node row = input.node().isConstant()
                    ? input.node()
                    : Node.input(inputs.size(), input.node().type());
            inputs.put(input.name(), Views.broadcast(row, input.shape(rows)));
        }
        for (Binding.State state : binding.states) {
            states.add(Node.input(inputs.size(), state.type()));
            inputs.put(state.input(), states.getLast());
        }
        importer = new Importer(binding.file, inputs, binding.outputs());
    }

    /** Throws a {@link PipelineException} that says what stands in the way. */
    static List<Step> steps(Binding binding) {
        Set<String> uncovered = Operators.uncovered(binding.file, binding.outputs());
        if (!uncovered.isEmpty()) {
            throw new PipelineException(notCovered(uncovered));
        }
        Imported whole = new Imported(binding, binding.batch());
        return whole.forOneRow().orElse(whole).steps();
    }

    static String notCovered(Set<String> operators) {
        return Messages.list(operators) + (operators.size() == 1 ? " is" : " are") + " not covered";
    }

    /** The model with a fixed batch cut to one row, if every value in it merely has a shorter first axis for that. */
    private Optional<Imported> forOneRow() {
        if (rows == 1 || !states.isEmpty()) {
            return Optional.empty();
        }
        try {
            Imported single = new Imported(binding, 1);
            Map<String, Shape> shapes = importer.shapes();
            boolean same = single.importer.shapes().entrySet().stream()
                    .allMatch(value -> value.getValue().rank() > 0
                            && value.getValue().dim(0) == 1
                            && value.getValue().with(0, rows).equals(shapes.get(value.getKey())));
            return same ? Optional.of(single) : Optional.empty();
        } catch (PipelineException _) {
            // The batch's length is written into the model, as the target of a reshape say.
            return Optional.empty();
        }
    }

    private List<Step> steps() {
        List<Node> outputs = binding.outputs().stream().map(this::output).toList();
        String runtime = binding.file.name() + " runs natively"
                + (rows == 1
                        ? ""
                        : ", but computes its whole batch of " + rows
                                + " for each row; export it with an open batch axis");
        return states.isEmpty()
                ? List.of(new RowStep.Model(
                        binding.entries(""), binding.constants, binding.byColumn(outputs), importer.faults(), runtime))
                : new StateCut(outputs, importer.faults(), states).steps(binding, runtime);
    }

    private Node output(String name) {
        Node whole = importer.value(name);
        return binding.rowType(name, whole.type(), rows).equals(whole.type()) ? whole : Views.index(whole, 0, 0);
    }
}
