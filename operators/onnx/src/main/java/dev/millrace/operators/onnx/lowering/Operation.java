package dev.millrace.operators.onnx.lowering;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.expr.Fault;
import dev.millrace.engine.expr.Lowering;
import dev.millrace.engine.ir.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** One operator of a graph, with its inputs and attributes. */
final class Operation {
    private static final List<String> OPERANDS = List.of("x", "y", "z");

    /** Lists of axes, lengths and indices are far shorter than this. */
    private static final int LONGEST_LIST = 1 << 16;

    final int opset;
    private final Importer importer;
    private final NodeProto node;

    Operation(Importer importer, NodeProto node, int opset) {
        this.importer = importer;
        this.node = node;
        this.opset = opset;
    }

    String type() {
        return node.getOpType();
    }

    int outputCount() {
        return node.getOutputCount();
    }

    Optional<Node> optional(int position) {
        return position < node.getInputCount() ? importer.find(node.getInput(position)) : Optional.empty();
    }

    Node input(int position) {
        return optional(position)
                .orElseThrow(() -> new PipelineException("its input " + position + " is missing or has no elements"));
    }

    /** The inputs that are there. */
    List<Node> inputs() {
        return node.getInputList().stream()
                .map(importer::find)
                .flatMap(Optional::stream)
                .toList();
    }

    /** The operation of a type that computes the first input for this one alone. */
    Optional<Operation> soleProducer(String type) {
        return importer.soleProducer(node.getInput(0))
                .filter(producer -> producer.type().equals(type));
    }

    /** Whether the first input comes from a convolution, with no other reader and only constants joining on the way. */
    boolean aloneReadsConvolution(int mostBetween) {
        return node.getInputCount() > 0
                && importer.soleProducer(node.getInput(0))
                        .filter(producer -> producer.type().equals("Conv")
                                || (mostBetween > 0
                                        && producer.inputs().stream().skip(1).allMatch(Node::isConstant)
                                        && producer.aloneReadsConvolution(mostBetween - 1)))
                        .isPresent();
    }

    /** An input that decides a shape, and so must be known before the run. */
    Tensor constant(int position) {
        if (!input(position).isConstant()) {
            throw new PipelineException("its input " + Messages.quote(node.getInput(position))
                    + " depends on the row, but must be known before the run");
        }
        return Constants.value(input(position));
    }

    Optional<AttributeProto> attribute(String name) {
        return node.getAttributeList().stream()
                .filter(attribute -> attribute.getName().equals(name))
                .findFirst();
    }

    int integer(String name, int fallback) {
        return attribute(name).map(attribute -> narrow(attribute.getI())).orElse(fallback);
    }

    boolean flag(String name) {
        return integer(name, 0) != 0;
    }

    double number(String name, double fallback) {
        return attribute(name).map(attribute -> (double) attribute.getF()).orElse(fallback);
    }

    String text(String name, String fallback) {
        return attribute(name).map(attribute -> attribute.getS().toStringUtf8()).orElse(fallback);
    }

    /** A list that is an attribute; empty if there is none. */
    int[] integers(String name) {
        return attribute(name).stream()
                .flatMap(attribute -> attribute.getIntsList().stream())
                .mapToInt(Operation::narrow)
                .toArray();
    }

    /** A list that is a constant input; empty if there is none. */
    int[] integers(int position) {
        if (optional(position).isEmpty()) {
            return new int[0];
        }
        require(input(position).type().size() <= LONGEST_LIST, "its input " + position + " is too long for a list");
        Tensor list = constant(position);
        return IntStream.range(0, list.type().size())
                .map(i -> narrow(list.getLong(i)))
                .toArray();
    }

    /** A list that is an attribute in older opsets and an input in newer ones. */
    int[] integers(String name, int position) {
        return attribute(name).isPresent() ? integers(name) : integers(position);
    }

    /** The attribute {@code axis}, as a position among the first input's axes. */
    int axis(int fallback) {
        return axis(integer("axis", fallback), input(0).shape().rank());
    }

    static int axis(int axis, int rank) {
        require(-rank <= axis && axis < rank, "there is no axis " + axis + " among " + rank);
        return axis < 0 ? axis + rank : axis;
    }

    static int[] axes(int[] axes, int rank) {
        int[] positions = IntStream.of(axes).map(axis -> axis(axis, rank)).toArray();
        require(IntStream.of(positions).distinct().count() == axes.length, "an axis is named twice");
        return positions;
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new PipelineException(otherwise);
        }
    }

    /** Lowers an expression in the pipeline's own language, whose operands are {@code x}, {@code y} and {@code z}. */
    Node formula(String text, Node... operands) {
        Map<String, Node> named = new HashMap<>();
        IntStream.range(0, operands.length).forEach(i -> named.put(OPERANDS.get(i), operands[i]));
        Lowering.Lowered lowered = Lowering.lower(Expr.parse(text), named, Map.of());
        lowered.faults().forEach(this::fault);
        return lowered.node();
    }

    /** A formula that works element by element, and so can follow its operands' order in memory. */
    Node elementwise(String text, Node... operands) {
        return Layout.elementwise(List.of(operands), ordered -> formula(text, ordered.toArray(Node[]::new)));
    }

    void fault(Fault fault, Node holds) {
        importer.fault(fault.reason(), holds);
    }

    /** Lowers the graph in an attribute, which sees the values around it. */
    List<Node> branch(String name) {
        GraphProto graph = attribute(name)
                .orElseThrow(() -> new PipelineException("it has no " + name))
                .getG();
        List<String> outputs =
                graph.getOutputList().stream().map(ValueInfoProto::getName).toList();
        importer.lower(graph, outputs);
        return outputs.stream().map(importer::value).toList();
    }

    /** The ends of 64 bits stand for "as far as it goes", and so do those of 32. */
    private static int narrow(long value) {
        return Math.clamp(value, -Integer.MAX_VALUE, Integer.MAX_VALUE);
    }

    @Override
    public String toString() {
        return Operators.name(node) + (node.getName().isEmpty() ? "" : " " + Messages.quote(node.getName()));
    }
}
