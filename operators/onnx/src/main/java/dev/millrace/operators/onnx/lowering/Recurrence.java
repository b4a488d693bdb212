package dev.millrace.operators.onnx.lowering;

import com.google.protobuf.ByteString;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Views;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One direction of a recurrent layer, unrolled. What the input adds to the gates is one product for all steps. */
final class Recurrence {
    private static final int MOST_STEPS = 512;
    private static final int FIRST_STATE_INPUT = 5;
    private static final int PEEPHOLE_INPUT = 7;
    private static final Set<String> ACTIVATIONS = Set.of("Sigmoid", "Tanh", "Relu");

    /** One step: from what the input adds to the gates, and the state, to the next state, whose first part is the output. */
    private interface Cell {
        List<Node> step(Node fed, List<Node> state);
    }

    private final Operation op;
    private final int direction;
    private final int hidden;
    private final List<String> activations;

    private Recurrence(Operation op, int direction, List<String> usual) {
        this.op = op;
        this.direction = direction;
        hidden = op.input(2).shape().dim(2);
        activations = op.attribute("activations")
                .map(named -> named.getStringsList().stream()
                        .map(ByteString::toStringUtf8)
                        .skip((long) direction * usual.size())
                        .toList())
                .orElse(usual);
        Operation.require(
                ACTIVATIONS.containsAll(activations), "only the activations Sigmoid, Tanh and Relu are covered");
    }

    static List<Node> plain(Operation op) {
        return layer(op, 1, List.of("Tanh"), Recurrence::plainCell);
    }

    static List<Node> gru(Operation op) {
        return layer(op, 1, List.of("Sigmoid", "Tanh"), Recurrence::gruCell);
    }

    static List<Node> lstm(Operation op) {
        return layer(op, 2, List.of("Sigmoid", "Tanh", "Tanh"), Recurrence::lstmCell);
    }

    private static List<Node> layer(
            Operation op, int stateParts, List<String> activations, Function<Recurrence, Cell> cell) {
        boolean batchFirst = op.flag("layout");
        Node x = Layout.move(op.input(0), batchFirst ? 1 : 0, 0);
        int steps = x.shape().dim(0);
        Operation.require(steps <= MOST_STEPS, "at most " + MOST_STEPS + " steps are unrolled, not " + steps);
        Operation.require(
                IntStream.of(op.integers(4)).allMatch(length -> length == steps),
                "sequences of several lengths are not covered");
        Operation.require(!op.flag("input_forget"), "coupled gates are not covered");
        String way = op.text("direction", "forward");
        List<List<Node>> directions = IntStream.range(0, way.equals("bidirectional") ? 2 : 1)
                .mapToObj(direction -> {
                    Recurrence recurrence = new Recurrence(op, direction, activations);
                    return recurrence.unroll(
                            x, stateParts, direction == 1 || way.equals("reverse"), cell.apply(recurrence));
                })
                .toList();
        return IntStream.rangeClosed(0, stateParts)
                .mapToObj(output -> {
                    int axis = output == 0 ? 1 : 0;
                    Node both = Views.stack(
                            directions.stream()
                                    .map(results -> results.get(output))
                                    .toList(),
                            axis);
                    return Layout.cast(batchFirst ? Layout.move(both, axis + 1, 0) : both, x.element());
                })
                .toList();
    }

    /** The outputs of all steps, and then each part of the last state. */
    private List<Node> unroll(Node x, int stateParts, boolean backwards, Cell cell) {
        Node product = op.formula("x @ y", x, weights(1, 0, op.input(1).shape().dim(1) / hidden));
        Node fed = op.optional(3).isPresent() ? product.add(inputBias()) : product;
        Node zeros = Views.broadcast(fed.like(0), Shape.of(x.shape().dim(1), hidden));
        List<Node> state = IntStream.range(0, stateParts)
                .mapToObj(part -> op.optional(FIRST_STATE_INPUT + part)
                        .map(first -> Pointwise.widen(ownPart(first, op.flag("layout") ? 1 : 0)))
                        .orElse(zeros))
                .toList();
        Node[] outputs = new Node[x.shape().dim(0)];
        for (int i = 0; i < outputs.length; i++) {
            int step = backwards ? outputs.length - 1 - i : i;
            state = cell.step(Views.index(fed, 0, step), state);
            outputs[step] = state.getFirst();
        }
        return Stream.concat(Stream.of(Views.stack(List.of(outputs), 0)), state.stream())
                .toList();
    }

    /** The sum of both biases, but for the one that a GRU may have to add before its reset gate. */
    private Node inputBias() {
        int gates = op.input(1).shape().dim(1) / hidden;
        Node recurrent = op.flag("linear_before_reset")
                ? Layout.pad(
                        parameters(3, gates, 2),
                        0,
                        0,
                        hidden,
                        parameters(3, 0, 1).like(0))
                : parameters(3, gates, gates);
        return parameters(3, 0, gates).add(recurrent);
    }

    private Cell plainCell() {
        Node recurrent = weights(2, 0, 1);
        return (fed, state) -> List.of(activate(0, fed.add(op.formula("x @ y", state.getFirst(), recurrent))));
    }

    private Cell gruCell() {
        Node gating = weights(2, 0, 2);
        Node proposing = weights(2, 2, 1);
        return (fed, state) -> {
            Node h = state.getFirst();
            Node recalled = op.formula("x @ y", h, gating);
            Node update = activate(0, gate(fed, 0).add(gate(recalled, 0)));
            Node reset = activate(0, gate(fed, 1).add(gate(recalled, 1)));
            Node kept = op.flag("linear_before_reset")
                    ? op.formula(
                                    "x @ y + z",
                                    h,
                                    proposing,
                                    op.optional(3).map(_ -> parameters(3, 5, 1)).orElse(h.like(0)))
                            .mul(reset)
                    : op.formula("x @ y", h.mul(reset), proposing);
            return List.of(op.formula(
                    "(1 - x) * y + x * z", update, activate(1, gate(fed, 2).add(kept)), h));
        };
    }

    private Cell lstmCell() {
        Node recurrent = weights(2, 0, 4);
        return (fed, state) -> {
            Node recalled = op.formula("x @ y", state.getFirst(), recurrent);
            IntFunction<Node> sum = gate -> gate(fed, gate).add(gate(recalled, gate));
            Node input = activate(0, peep(sum.apply(0), 0, state.getLast()));
            Node forget = activate(0, peep(sum.apply(2), 2, state.getLast()));
            Node memory = forget.mul(state.getLast()).add(input.mul(activate(1, sum.apply(3))));
            return List.of(activate(0, peep(sum.apply(1), 1, memory)).mul(apply(2, memory)), memory);
        };
    }

    private Node peep(Node sum, int gate, Node memory) {
        return op.optional(PEEPHOLE_INPUT).isEmpty() ? sum : memory.fma(parameters(PEEPHOLE_INPUT, gate, 1), sum);
    }

    private Node activate(int activation, Node x) {
        return apply(
                activation,
                op.attribute("clip")
                        .map(clip -> x.atLeast(x.like(-clip.getF())).atMost(x.like(clip.getF())))
                        .orElse(x));
    }

    private Node apply(int activation, Node x) {
        return op.formula(activations.get(activation).toLowerCase(Locale.ROOT) + "(x)", x);
    }

    private Node gate(Node gates, int gate) {
        return Selection.range(gates, 1, gate * hidden, hidden);
    }

    /** What an input holds for some gates of this direction. */
    private Node parameters(int input, int firstGate, int gates) {
        return Pointwise.widen(Selection.range(ownPart(op.input(input), 0), 0, firstGate * hidden, gates * hidden));
    }

    private Node ownPart(Node directions, int axis) {
        return Views.index(Selection.range(directions, axis, direction, 1), axis, 0);
    }

    private Node weights(int input, int firstGate, int gates) {
        return Constants.rearrange(parameters(input, firstGate, gates), Views::swapLastAxes);
    }
}
