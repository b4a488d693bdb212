package dev.millrace.operators.onnx.lowering;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Node;
import dev.millrace.operators.onnx.file.ModelFile;
import dev.millrace.operators.onnx.file.Tensors;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.Stream;

/**
 * Lowers a model's graph for inputs of known shapes. Whatever depends on constants and shapes alone is computed on the
 * way. A tensor without elements has no node, and counts as an input that was left out.
 */
public final class Importer {
    private final int opset;
    private final Map<String, Optional<Node>> values = new HashMap<>();
    private final Map<String, TensorProto> unreadWeights = new HashMap<>();
    private final Map<String, Operation> producers = new HashMap<>();
    private final Map<String, Integer> readers = new HashMap<>();
    private final SequencedMap<String, Node> faults = new LinkedHashMap<>();

    /** Throws a {@link PipelineException} that names the operator which cannot be lowered. */
    public Importer(ModelFile model, Map<String, Node> inputs, Collection<String> outputs) {
        opset = model.opset();
        inputs.forEach((name, node) -> values.put(name, Optional.of(node)));
        Stream.concat(outputs.stream(), ModelFile.allNodes(model.graph()).flatMap(node -> node.getInputList().stream()))
                .filter(name -> !name.isEmpty())
                .forEach(name -> readers.merge(name, 1, Integer::sum));
        lower(model.graph(), outputs);
    }

    public Node value(String name) {
        return find(name)
                .orElseThrow(() -> new PipelineException(Messages.quote(name) + " is a tensor without elements"));
    }

    /** By reason, a scalar bool that holds in the rows which the model cannot take. */
    public SequencedMap<String, Node> faults() {
        return Collections.unmodifiableSequencedMap(faults);
    }

    /** The shape of each value that is computed from a row. */
    public Map<String, Shape> shapes() {
        Map<String, Shape> shapes = new HashMap<>();
        values.forEach((name, value) ->
                value.filter(node -> !node.isConstant()).ifPresent(node -> shapes.put(name, node.shape())));
        return shapes;
    }

    void lower(GraphProto graph, Collection<String> outputs) {
        graph.getInitializerList().forEach(weights -> unreadWeights.put(weights.getName(), weights));
        for (NodeProto node : ModelFile.nodesBehind(graph, outputs)) {
            Operation operation = new Operation(this, node, opset);
            try {
                define(node, operation);
            } catch (PipelineException problem) {
                throw new PipelineException("in " + operation + ": " + problem.getMessage(), problem);
            } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException problem) {
                // The IR checks its own operands, which spares each operator a copy of those checks.
                throw new PipelineException(
                        "in " + operation + ": its inputs and attributes do not fit together", problem);
            }
        }
    }

    private void define(NodeProto node, Operation operation) {
        List<Node> results = Operators.of(node, opset)
                .orElseThrow(() -> new PipelineException("it is not covered"))
                .lower(operation);
        if (!results.isEmpty()
                && node.getOutputList().stream().skip(results.size()).anyMatch(readers::containsKey)) {
            throw new PipelineException(
                    "only its first " + Messages.count(results.size(), "output") + " can be imported");
        }
        boolean constant =
                !node.getOpType().equals("If") && operation.inputs().stream().allMatch(Node::isConstant);
        for (int i = 0; i < node.getOutputCount(); i++) {
            Optional<Node> result = i < results.size() ? Optional.of(results.get(i)) : Optional.empty();
            // Two branches may use one name.
            unreadWeights.remove(node.getOutput(i));
            values.put(node.getOutput(i), constant ? result.map(Constants::fold) : result);
            producers.put(node.getOutput(i), operation);
        }
    }

    Optional<Node> find(String name) {
        TensorProto weights = unreadWeights.remove(name);
        if (weights != null) {
            values.put(name, Tensors.read(weights).map(Node::constant));
        }
        Optional<Node> value = name.isEmpty() ? Optional.empty() : values.get(name);
        if (value == null) {
            throw new PipelineException("nothing before it defines " + Messages.quote(name));
        }
        return value;
    }

    /** The operation that computes a value, if only one other reads it. */
    Optional<Operation> soleProducer(String name) {
        return Optional.ofNullable(producers.get(name)).filter(_ -> readers.getOrDefault(name, 0) == 1);
    }

    void fault(String reason, Node holds) {
        if (!holds.isConstant()) {
            faults.merge(reason + " in the model", holds, Node::or);
        } else if (Constants.value(holds).getLong(0) != 0) {
            throw new PipelineException(reason);
        }
    }
}
