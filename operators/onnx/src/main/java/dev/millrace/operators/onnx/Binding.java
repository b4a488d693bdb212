package dev.millrace.operators.onnx;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.expr.Lowering;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.state.Keys;
import dev.millrace.operators.onnx.file.ModelFile;
import dev.millrace.operators.onnx.file.Port;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A model fitted to a stream: what feeds each input and in which shape, and which outputs are wanted. */
final class Binding {
    /**
     * An input that the row feeds.
     *
     * @param value the expression, cast to the model's type
     * @param node that expression over the stream's columns
     * @param batched whether the model has a first axis for the batch, which the row lacks
     */
    record Input(String name, Expr value, Node node, boolean batched) {
        /** Its shape in a call with this many rows. */
        Shape shape(int rows) {
            return batched ? node.shape().splice(0, 0, rows) : node.shape();
        }
    }

    /** An input that an output of the call before feeds. */
    record State(String input, String output, Type type) {}

    final ModelFile file;
    final Map<String, Tensor> constants;
    final List<String> keys;
    final List<Input> inputs = new ArrayList<>();
    final List<State> states = new ArrayList<>();

    /** The model's output for each new column. */
    final SequencedMap<String, String> columns = new LinkedHashMap<>();

    private final Map<String, Integer> lengthOfSymbol = new HashMap<>();
    private int fixedBatch;

    Binding(ModelFile file, Wiring wiring, Schema stream, Map<String, Tensor> constants) {
        this.file = file;
        this.constants = constants;
        keys = wiring.keys();
        Keys.check(stream, keys);
        if (!keys.isEmpty() && wiring.state().isEmpty()) {
            throw new PipelineException("'by' keeps a state for each key, but there is no 'state'");
        }
        Stream.concat(wiring.inputs().keySet().stream(), wiring.state().keySet().stream())
                .forEach(name -> port("input", file.inputs(), name));
        for (Port port : file.inputs().values()) {
            if (!wiring.state().containsKey(port.name())) {
                inputs.add(input(port, wiring.inputs().get(port.name()), stream));
            } else if (wiring.inputs().containsKey(port.name())) {
                throw new PipelineException(Messages.quote(port.name()) + " is in both 'inputs' and 'state'");
            }
        }
        wiring.state().forEach((input, output) -> states.add(state(port("input", file.inputs(), input), output)));
        columns.putAll(wiring.outputs());
        if (columns.isEmpty()) {
            file.outputs().keySet().forEach(output -> columns.put(output, output));
        }
        outputs().forEach(output -> port("output", file.outputs(), output).element());
    }

    private static Port port(String kind, Map<String, Port> ports, String name) {
        return Optional.ofNullable(ports.get(name))
                .orElseThrow(() -> Messages.unknown("model " + kind, name, ports.keySet()));
    }

    private Input input(Port port, @Nullable Expr given, Schema stream) {
        String subject = "the model's input " + Messages.quote(port.name()) + " is " + port;
        if (given == null && !stream.has(port.name())) {
            throw new PipelineException(subject + ", but nothing feeds it; name it in 'inputs' or 'state'");
        }
        Expr expr = given == null ? new Expr.Name(port.name()) : given;
        Function<Expr, Node> lower = value ->
                Lowering.lower(value, Lowering.inputs(stream), constants).node();
        Type type = lower.apply(expr).type();
        boolean whole = port.isShapeless() || port.fits(0, type.shape());
        if (!type.element().isNumeric() || !(whole || port.fits(1, type.shape()))) {
            throw new PipelineException(subject + ", so a row must hold numbers of the shape " + port.axes(0)
                    + (port.rank() == 0 ? "" : " or, with the first axis as the batch, " + port.axes(1))
                    + "; but it is given " + type);
        }
        Expr value = type.element() == port.element()
                ? expr
                : Expr.call(port.element().toString(), expr);
        Input input = new Input(port.name(), value, lower.apply(value), !whole);
        if (!whole && port.length(0) > 0) {
            if (fixedBatch > 0 && fixedBatch != port.length(0)) {
                throw new PipelineException(subject + ", but another input has a batch of " + fixedBatch);
            }
            fixedBatch = port.length(0);
        }
        IntStream.range(whole ? 0 : 1, port.rank())
                .forEach(axis ->
                        lengthOfSymbol.put(port.symbol(axis), input.shape(1).dim(axis)));
        lengthOfSymbol.remove("");
        return input;
    }

    /** An open axis has the length that the inputs give its name, and is otherwise the batch's. */
    private State state(Port port, String output) {
        if (port.isShapeless()) {
            throw new PipelineException(
                    "the model does not declare the shape of its state " + Messages.quote(port.name()));
        }
        int[] dims = IntStream.range(0, port.rank())
                .map(axis -> port.length(axis) > 0
                        ? port.length(axis)
                        : lengthOfSymbol.getOrDefault(port.symbol(axis), batch()))
                .toArray();
        return new State(port.name(), output, Type.of(port.element(), dims));
    }

    boolean isBatched() {
        return inputs.stream().anyMatch(Input::batched);
    }

    boolean hasFixedBatch() {
        return fixedBatch > 0;
    }

    /** The fewest rows that a call can have. */
    int batch() {
        return Math.max(1, fixedBatch);
    }

    /** The outputs that a call must compute: one for each column, and then one for each state. */
    List<String> outputs() {
        return Stream.concat(columns.values().stream(), states.stream().map(State::output))
                .toList();
    }

    /** What one row holds of an output that has this type in a call with {@code rows} rows. */
    Type rowType(String output, Type whole, int rows) {
        List<State> fed =
                states.stream().filter(state -> state.output().equals(output)).toList();
        for (State state : fed) {
            if (!state.type().equals(whole)) {
                throw new PipelineException(
                        "the output " + Messages.quote(output) + " is " + whole + ", so it cannot feed the state "
                                + Messages.quote(state.input()) + ", which is " + state.type());
            }
        }
        boolean byRow = fed.isEmpty() && isBatched();
        if (byRow && !whole.isScalar() && whole.shape().dim(0) == rows) {
            return whole.with(whole.shape().splice(0, 1));
        }
        if (byRow && rows > 1) {
            throw new PipelineException("the output " + Messages.quote(output) + " is " + whole
                    + ", so its first axis is not the batch of " + rows + "; give each row the inputs' whole shape");
        }
        return whole;
    }

    /** The inputs as the entries of a map, with a prefix to their names. */
    List<RowStep.Entry> entries(String prefix) {
        return inputs.stream()
                .map(input -> new RowStep.Entry(prefix + input.name(), input.value(), null))
                .toList();
    }

    /** Pairs the new columns with the first of some values, which are in the order of {@link #outputs}. */
    <V> SequencedMap<String, V> byColumn(List<V> values) {
        SequencedMap<String, V> named = new LinkedHashMap<>();
        columns.keySet().forEach(column -> named.put(column, values.get(named.size())));
        return named;
    }
}
