package dev.millrace.lanes.cpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.device.Steps;
import dev.millrace.engine.device.Update;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import java.lang.classfile.TypeKind;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An update as a loop over its steps, around a loop over the elements. The lengths are the array of the {@link Steps}. */
final class UpdateLoop implements Blueprint {
    /** Up to this many elements, their number is a constant in the code. */
    private static final int LONGEST_FIXED = 64;

    private static final int REHEARSED_STEPS = 2;

    private final Update update;
    private final Program program;
    private final List<Update.Operand> operands;
    private final int lanes;

    UpdateLoop(Update update) {
        this.update = update;
        program = Substitutes.withArithmetic(update.program());
        operands = places().map(Update.Place::operand).distinct().toList();
        int narrowest = program.nodes().stream()
                .filter(node ->
                        node.op() instanceof Op.Input || program.outputs().contains(node))
                .mapToInt(node -> node.element().bytes())
                .reduce(Integer.BYTES, Math::min);
        lanes = program.nodes().stream().allMatch(Simd::computes)
                ? Simd.lanes(update.elements(), Long.BYTES, narrowest)
                : 1;
    }

    static Update.Compiled compile(Update update, Routines routines) {
        UpdateLoop loop = new UpdateLoop(update);
        Supplier<Tiered> routine = routines.lazily(loop);
        return (origins, steps) -> {
            steps.array()[Steps.SPARE] = update.elements();
            routine.get().run(loop, origins, steps.array(), true);
        };
    }

    private Stream<Update.Place> places() {
        return Stream.concat(update.inputs().stream(), update.outputs().stream());
    }

    @Override
    public void emit(Code code) {
        int[] origins = operands.stream()
                .mapToInt(operand -> code.pointerArgument(operand.origin()))
                .toArray();
        int firstRow = code.lengthArgument(Steps.FIRST_ROW);
        int length = isFixed() ? code.integer(update.elements()) : code.lengthArgument(Steps.SPARE);
        code.out.iload(length).loadConstant(-code.lanes()).iand();
        int whole = code.keep(TypeKind.INT);
        code.loop(code.integer(0), code.lengthArgument(Steps.COUNT), 1, step -> {
            int[] records = IntStream.range(0, origins.length)
                    .map(i -> code.advance(
                            origins[i],
                            record(code, operands.get(i).list(), firstRow, step),
                            operands.get(i).recordBytes()))
                    .toArray();
            if (update.elements() == 1) {
                body(code, records, -1);
                return;
            }
            code.loop(code.integer(0), whole, code.lanes(), element -> body(code, records, element));
            if (update.elements() % code.lanes() != 0) {
                code.loop(whole, length, 1, element -> body(code.scalar(), records, element));
            }
        });
    }

    private static int record(Code code, int list, int firstRow, int step) {
        return list == Steps.ROWS ? code.count(firstRow, step, 1) : code.lengthArgument(Steps.start(list), step);
    }

    /** {@code element} is the variable of the element's index, or -1 if there is only one. */
    private void body(Code code, int[] records, int element) {
        BiFunction<Update.Place, DType, Code.Address> address = (place, type) -> new Code.Address(
                code.advance(
                        records[operands.indexOf(place.operand())],
                        element,
                        element < 0 || place.isShared() ? 0 : type.bytes()),
                place.offsetBytes());
        Map<Node, Code.Value> values = new HashMap<>();
        for (Node node : program.nodes()) {
            values.put(
                    node,
                    switch (node.op()) {
                        case Op.Constant(Tensor value) -> code.constant(value);
                        case Op.Input(int input) -> {
                            Update.Place place = update.inputs().get(input);
                            yield code.load(
                                    node.element(), address.apply(place, node.element()), place.isShared() ? 0 : 1);
                        }
                        default ->
                            code.compute(
                                    node,
                                    node.sources().stream()
                                            .map(source -> requireNonNull(values.get(source)))
                                            .toArray(Code.Value[]::new));
                    });
        }
        for (int i = 0; i < program.outputs().size(); i++) {
            Node output = program.outputs().get(i);
            code.store(
                    requireNonNull(values.get(output)),
                    output.element(),
                    address.apply(update.outputs().get(i), output.element()));
        }
    }

    private boolean isFixed() {
        return update.elements() <= LONGEST_FIXED;
    }

    @Override
    public int lanes() {
        return lanes;
    }

    @Override
    public String listing() {
        List<Node> nodes = program.nodes();
        return "update " + update.elements() + " elements of " + update.inputs() + " into " + update.outputs() + " by "
                + nodes.stream()
                        .map(node -> (node.op() instanceof Op.Constant(Tensor value)
                                        ? Arrays.toString(value.data().toArray(JAVA_BYTE))
                                        : node.op())
                                + " " + node.element() + positions(node.sources()))
                        .toList()
                + positions(program.outputs());
    }

    private List<Integer> positions(List<Node> nodes) {
        return nodes.stream().map(program.nodes()::indexOf).toList();
    }

    @Override
    public int[] rehearsalLengths() {
        int lists = 1 + operands.stream().mapToInt(Update.Operand::list).max().orElseThrow();
        // Every step names the first record. The rows move on, which the reach allows for.
        int[] lengths = new Steps(lists).count(REHEARSED_STEPS).array();
        lengths[Steps.SPARE] = LONGEST_FIXED + update.elements() % lanes;
        return lengths;
    }

    @Override
    public int pointerCount() {
        return 1 + operands.stream().mapToInt(Update.Operand::origin).max().orElseThrow();
    }

    @Override
    public long rehearsalReachBytes() {
        return REHEARSED_STEPS
                * operands.stream().mapToLong(Update.Operand::recordBytes).max().orElseThrow();
    }
}
