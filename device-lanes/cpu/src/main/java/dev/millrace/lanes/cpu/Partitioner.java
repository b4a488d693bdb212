package dev.millrace.lanes.cpu;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import dev.millrace.engine.ir.Views;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a program into passes. Element-wise work and reductions over one domain share a loop wherever their
 * dependencies allow, and a value gets memory only if another pass reads it.
 */
final class Partitioner {

    private static final int PASSES_SEARCHED = 32;

    final List<Slot> slots = new ArrayList<>();
    final List<Draft> drafts = new ArrayList<>();
    final List<Slot> outputs = new ArrayList<>();

    private final Set<Node> writtenInPlace = new HashSet<>();
    private final Map<Node, Slot> memory = new HashMap<>();

    /** The pass that computes each node, or that last writes to its memory. */
    private final Map<Node, Draft> producer = new HashMap<>();

    private final Epilogues epilogues;

    Partitioner(Program program) {
        epilogues = new Epilogues(program);
        program.outputs().stream().map(Partitioner::whole).forEach(writtenInPlace::add);
        for (Node node : program.nodes()) {
            switch (node.op()) {
                case Op.Input _, Op.Constant _, Op.View _ -> {}
                case Op.Elementwise _ ->
                    place(node, node.shape(), node.sources()).body.add(node);
                case Op.Reduce reduce -> reduce(node, reduce);
                case Op.Concat concat -> concat(node, concat.axis());
                case Op.MatMul _ -> product(node);
                case Op.Scan _, Op.Gather _, Op.SelectK _ -> library(node);
                case Op.Fft _ -> throw new IllegalArgumentException("transforms are rewritten first");
            }
        }
        program.outputs().forEach(output -> outputs.add(output(whole(output))));
        drafts.sort(Comparator.comparingInt(draft -> draft.level));
    }

    Slot slotOf(Node node) {
        return requireNonNull(memory.get(node));
    }

    /** Looks through a view that only renames its source's axes. */
    private static Node whole(Node node) {
        return node.type().size() == node.base().type().size() && Views.isDense(node) ? node.base() : node;
    }

    private Slot output(Node node) {
        if (!(node.op() instanceof Op.Input || node.op() instanceof Op.Constant)) {
            return store(node);
        }
        Slot slot = newSlot(Slot.Kind.OUTPUT, node);
        write(node, Access.of(slot, 0, node.shape().strides()));
        return slot;
    }

    private void reduce(Node node, Op.Reduce reduce) {
        Shape domain = node.source(0).shape();
        long[] kept = node.shape().strides();
        int folded = reduce.to() - reduce.from();
        long[] strides = IntStream.range(0, domain.rank())
                .mapToLong(axis -> axis < reduce.from() ? kept[axis] : axis < reduce.to() ? 0 : kept[axis - folded])
                .toArray();
        place(node, domain, node.sources())
                .stores
                .add(new Loop.Store(node.source(0), Access.of(allocate(node), 0, strides), reduce.fn()));
    }

    /** Each part is written straight into its window by the loop that computes it. */
    private void concat(Node node, int axis) {
        Slot slot = allocate(node);
        long[] strides = node.shape().strides();
        long offset = 0;
        for (Node part : node.sources()) {
            Node value = longAxes(whole(part)).equals(longAxes(part)) ? whole(part) : part;
            Iterator<Long> window = IntStream.range(0, strides.length)
                    .filter(each -> part.shape().dim(each) > 1)
                    .mapToObj(each -> strides[each])
                    .iterator();
            producer.merge(
                    node,
                    write(
                            value,
                            new Access(
                                    slot,
                                    offset,
                                    IntStream.of(value.shape().dims())
                                            .mapToObj(length -> length > 1 ? window.next() : 0L)
                                            .toList())),
                    BinaryOperator.maxBy(Comparator.comparingInt(draft -> draft.level)));
            offset += part.shape().dim(axis) * strides[axis];
        }
    }

    private static List<Integer> longAxes(Node node) {
        return IntStream.of(node.shape().dims())
                .filter(length -> length > 1)
                .boxed()
                .toList();
    }

    private void product(Node node) {
        Node left = node.source(0);
        Access lines = Walk.readsInPlace(node) ? read(left, Loop.Kind.PRODUCT) : dense(left);
        boolean inPanels = PanelPass.suits(node, lines);
        int width = inPanels ? PanelTile.WIDTH : ProductTile.panelWidth(node);
        boolean isAsGiven = width == ((Op.MatMul) node.op()).n();
        List<Access> operands = List.of(lines, dense(isAsGiven ? node.source(1) : PanelPass.inPanels(node, width)));
        Loop loop = new Loop(Loop.Kind.PRODUCT, node.shape());
        loop.body.add(node);
        Draft pass = append(node.sources(), loop, node, operands);
        producer.put(node, pass);
        if (!inPanels && ProductPass.sharesRightOperand(node, operands)) {
            pass.epilogue.addAll(epilogues.after(node));
        }
    }

    private void library(Node node) {
        List<Access> operands = node.sources().stream().map(this::dense).toList();
        allocate(node);
        producer.put(node, append(node.sources(), null, node, operands));
    }

    /** Finds or opens the loop for a node, and gives it the operands that it does not hold yet. */
    private Loop place(Node node, Shape domain, List<Node> operands) {
        Loop.Kind kind = Simd.computes(node) ? Loop.Kind.VECTOR : Loop.Kind.SCALAR;
        operands.stream()
                .filter(operand -> !inRegisters(operand) && operand.uniform() == null)
                .forEach(operand -> read(operand, kind));
        Stream<Draft> holders = operands.stream()
                .filter(Partitioner::inRegisters)
                .map(operand -> requireNonNull(producer.get(operand)));
        Optional<Draft> open = Stream.concat(holders, drafts.reversed().stream().limit(PASSES_SEARCHED))
                .filter(draft -> draft.accepts(node, kind, domain)
                        && operands.stream()
                                .allMatch(operand ->
                                        draft.loop().body.contains(operand) || levelOf(operand) < draft.level))
                .findFirst();
        Draft pass = open.isPresent() ? open.get() : append(operands, new Loop(kind, domain), null, List.of());
        operands.forEach(operand -> load(pass.loop(), operand));
        producer.put(node, pass);
        return pass.loop();
    }

    /** Adds a store to the loop that holds a value, or else copies it. Gives the pass that does so. */
    private Draft write(Node value, Access target) {
        Draft holder = inRegisters(value) ? producer.get(value) : null;
        Draft pass = holder != null && holder.canWrite(value, target) ? holder : copying(value);
        pass.loop().stores.add(new Loop.Store(value, target, null));
        return pass;
    }

    private Draft copying(Node value) {
        Loop copy = new Loop(Loop.Kind.COPY, value.shape());
        load(copy, value);
        return append(List.of(value), copy, null, List.of());
    }

    private void load(Loop loop, Node value) {
        if (!loop.body.contains(value) && (value.uniform() == null || value.element() == DType.STRING)) {
            loop.loads.put(value, read(value, loop.kind));
        }
    }

    /** Where a loop finds a value. A view that vectors cannot load is copied first. */
    private Access read(Node value, Loop.Kind kind) {
        if (!memory.containsKey(value)) {
            Access direct = Access.of(store(value.base()), Views.offset(value), Views.strides(value));
            if (kind != Loop.Kind.VECTOR || Simd.loads(value.element(), direct.innerStride(value.shape()))) {
                return direct;
            }
        }
        return Access.of(store(value), 0, value.shape().strides());
    }

    private Access dense(Node value) {
        return Views.isDense(value)
                ? Access.of(
                        store(value.base()), Views.offset(value), value.shape().strides())
                : Access.of(store(value), 0, value.shape().strides());
    }

    /** The memory that holds a node in row-major order. */
    private Slot store(Node node) {
        Slot known = memory.get(node);
        if (known != null) {
            return known;
        }
        if (node.op() instanceof Op.View || inRegisters(node)) {
            Draft pass = inRegisters(node) ? requireNonNull(producer.get(node)) : copying(node);
            pass.loop()
                    .stores
                    .add(new Loop.Store(
                            node, Access.of(allocate(node), 0, node.shape().strides()), null));
            producer.put(node, pass);
        } else {
            memory.put(node, newSlot(node.isConstant() ? Slot.Kind.CONSTANT : Slot.Kind.INPUT, node));
        }
        return slotOf(node);
    }

    private static boolean inRegisters(Node node) {
        return node.op() instanceof Op.Elementwise || node.op() instanceof Op.MatMul;
    }

    /** The level after which a value exists, or -1 if it does from the start. */
    private int levelOf(Node node) {
        Draft pass = producer.getOrDefault(node, producer.get(node.base()));
        return pass == null ? -1 : pass.level;
    }

    private Slot allocate(Node node) {
        Slot slot = newSlot(writtenInPlace.contains(node) ? Slot.Kind.OUTPUT : Slot.Kind.SCRATCH, node);
        memory.put(node, slot);
        return slot;
    }

    private Slot newSlot(Slot.Kind kind, Node node) {
        slots.add(new Slot(slots.size(), kind, node));
        return slots.getLast();
    }

    private Draft append(List<Node> after, @Nullable Loop loop, @Nullable Node head, List<Access> operands) {
        drafts.add(new Draft(1 + after.stream().mapToInt(this::levelOf).max().orElse(-1), loop, head, operands));
        return drafts.getLast();
    }
}
