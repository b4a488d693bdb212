package dev.millrace.operators.onnx;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.ir.Interpreter;
import dev.millrace.engine.ir.Views;
import dev.millrace.engine.model.ModelRuntime;
import dev.millrace.engine.model.ModelRuntime.Operand;
import dev.millrace.operators.onnx.file.ModelFile;
import dev.millrace.operators.onnx.file.Port;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Plans a model for ONNX Runtime. Trial calls on zeros show the shapes of its outputs, and whether rows can share a call. */
final class Delegated {
    /** The operators whose results have a shape that depends on the data. */
    private static final Set<String> DATA_SHAPED = Set.of("Compress", "NonMaxSuppression", "NonZero", "Unique");

    /** A call's own memory is outside the budget and grows with its rows, and larger calls are no faster. */
    private static final long CALL_BYTES = 256 << 10;

    private final Binding binding;
    private final ModelRuntime.Session session;
    private final Map<String, Operand> trial;

    private Delegated(Binding binding, ModelRuntime.Session session) {
        this.binding = binding;
        this.session = session;
        trial = tryOut(binding.batch());
    }

    /** Takes the reason why the model is not imported. */
    static List<Step> steps(Binding binding, boolean explodes, String reason) {
        String name = binding.file.name();
        ModelRuntime runtime = ServiceLoader.load(ModelRuntime.class, Delegated.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new PipelineException(
                        name + " needs ONNX Runtime (" + reason + "); put millrace-onnxruntime on the class path"));
        try {
            Delegated model = new Delegated(binding, runtime.open(binding.file.toBytes()));
            String note = name + " runs through ONNX Runtime (" + reason + ")";
            return List.of(
                    new RowStep.Compute(binding.entries(Attachment.HIDDEN), binding.constants),
                    explodes ? model.exploding(note) : model.fixed(note));
        } catch (RunException problem) {
            throw new PipelineException(
                    name + " is not imported (" + reason + "), and " + problem.getMessage(), problem);
        }
    }

    private Step fixed(String note) {
        List<Type> types = binding.outputs().stream()
                .map(output -> binding.rowType(output, wholeType(output), binding.batch()))
                .toList();
        int rowsPerCall = rowsPerCall();
        List<Shape> shapes = binding.outputs().stream()
                .map(output -> wholeType(output).shape())
                .toList();
        Function<StepContext, Calls> calls =
                context -> new SessionCalls(binding, session, types, shapes, rowsPerCall, context.pool());
        String runtime = note + ", with up to " + Messages.count(rowsPerCall, "row") + " a call";
        return binding.states.isEmpty()
                ? new Stateless(attachment(types), calls, runtime)
                : new Stateful(
                        attachment(types),
                        binding.states.stream().map(Binding.State::type).toList(),
                        binding.keys,
                        calls,
                        null,
                        runtime);
    }

    private Step exploding(String note) {
        if (!binding.states.isEmpty() || binding.batch() > 1) {
            throw new PipelineException("'explode' needs a model without state that takes one row at a time");
        }
        List<Type> types = binding.outputs().stream()
                .map(output -> {
                    Operand result = requireNonNull(trial.get(output));
                    if (result.shape().isEmpty() || result.shape().lastIndexOf(0) > 0) {
                        throw new PipelineException(
                                "'explode' needs outputs that vary along their first axis alone, but "
                                        + Messages.quote(output) + " is "
                                        + binding.file.outputs().get(output));
                    }
                    return type(result, 1);
                })
                .toList();
        return new Exploding(attachment(types), binding, session, note + ", row by row");
    }

    private Attachment attachment(List<Type> types) {
        return new Attachment(
                binding.entries(Attachment.HIDDEN).stream()
                        .map(RowStep.Entry::column)
                        .toList(),
                binding.byColumn(types));
    }

    private Type wholeType(String output) {
        Operand result = requireNonNull(trial.get(output));
        Port port = requireNonNull(binding.file.outputs().get(output));
        Set<String> given = binding.file.inputs().values().stream()
                .flatMap(input -> IntStream.range(0, input.rank()).mapToObj(input::symbol))
                .filter(symbol -> !symbol.isEmpty())
                .collect(Collectors.toSet());
        boolean open = port.isShapeless()
                || IntStream.range(0, port.rank())
                        .anyMatch(axis -> port.length(axis) == 0 && !given.contains(port.symbol(axis)));
        if (result.shape().contains(0)
                || (open
                        && ModelFile.nodesBehind(binding.file.graph(), List.of(output)).stream()
                                .anyMatch(node -> DATA_SHAPED.contains(node.getOpType())))) {
            throw new PipelineException(
                    "the shape of the output " + Messages.quote(output) + ", " + port
                            + ", varies from call to call, but a column's is fixed; 'explode: true' gives a row for each entry of its first axis");
        }
        return type(result, 0);
    }

    private static Type type(Operand result, int firstAxis) {
        return Type.of(
                result.element(),
                result.shape().stream()
                        .skip(firstAxis)
                        .mapToInt(Integer::intValue)
                        .toArray());
    }

    private int rowsPerCall() {
        boolean shareable = binding.isBatched()
                && binding.states.isEmpty()
                && binding.inputs.stream()
                        .allMatch(input -> input.batched() || input.node().isConstant());
        if (!shareable) {
            return 1;
        }
        if (binding.hasFixedBatch()) {
            return binding.batch();
        }
        long rowBytes = binding.inputs.stream()
                .mapToLong(input -> input.node().type().bytes())
                .sum();
        return stacksOutputs() ? Math.clamp(CALL_BYTES / rowBytes, 1, 1024) : 1;
    }

    /** Whether a second row adds a second entry to the first axis of each output. */
    private boolean stacksOutputs() {
        try {
            return tryOut(2).entrySet().stream().allMatch(two -> {
                Shape one = wholeType(two.getKey()).shape();
                return one.rank() > 0
                        && one.dim(0) == 1
                        && SessionCalls.dims(one.with(0, 2))
                                .equals(two.getValue().shape());
            });
        } catch (RunException _) {
            // Some exports declare an open batch, yet have a batch of one written into them.
            return false;
        }
    }

    private Map<String, Operand> tryOut(int rows) {
        try (Arena arena = Arena.ofConfined()) {
            Map<String, Operand> inputs = new HashMap<>();
            for (Binding.Input input : binding.inputs) {
                Type type = input.node().type().with(input.shape(rows));
                MemorySegment data = arena.allocate(type.bytes(), Long.BYTES);
                if (input.node().isConstant()) {
                    data.copyFrom(Interpreter.evaluate(List.of(Views.broadcast(input.node(), type.shape())), List.of())
                            .getFirst()
                            .data());
                }
                inputs.put(input.name(), SessionCalls.operand(type, data));
            }
            binding.states.forEach(state -> inputs.put(
                    state.input(),
                    SessionCalls.operand(
                            state.type(), arena.allocate(state.type().bytes(), Long.BYTES))));
            return session.run(inputs, Set.copyOf(binding.outputs()));
        }
    }
}
