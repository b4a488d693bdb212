package dev.millrace.lanes.cpu;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import dev.millrace.engine.ir.Views;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a program into passes. Element-wise work and reductions over one domain share a loop wherever their
 * dependencies allow, and a value gets memory only if another pass reads it.
 */
final class Partitioner {
    /** The JIT compiler gives up on methods much larger than this. */
    private static final int LARGEST_LOOP = 110;

    /** An epilogue is repeated for each register of the product's tile. */
    private static final int LARGEST_EPILOGUE = 8;

    /** A pass whose loop may still grow, and the dense operands that it reads besides. */
    record Draft(@Nullable Loop loop, @Nullable Node head, List<Access> operands) {}

    final List<Slot> slots = new ArrayList<>();
    final List<Draft> drafts = new ArrayList<>();
    final List<Slot> outputs = new ArrayList<>();

    private final Set<Node> writtenInPlace = new HashSet<>();
    private final Map<Node, Slot> memory = new HashMap<>();

    /** The pass that computes each node, or that last writes to its memory. */
    private final Map<Node, Integer> producer = new HashMap<>();

    Partitioner(Program program) {
        program.outputs().stream().map(Partitioner::whole).forEach(writtenInPlace::add);
        for (Node node : program.nodes()) {
            switch (node.op()) {
                case Op.Input _, Op.Constant _, Op.View _ -> {}
                case Op.Elementwise _ ->
                    loop(place(node, node.shape(), node.sources())).body.add(node);
                case Op.Reduce reduce -> reduce(node, reduce);
                case Op.Concat concat -> concat(node, concat.axis());
                case Op.MatMul _ -> product(node);
                case Op.Scan _, Op.Gather _, Op.SelectK _ -> library(node);
                case Op.Fft _ -> throw new IllegalArgumentException("transforms are rewritten first");
            }
        }
        program.outputs().forEach(output -> outputs.add(output(whole(output))));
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
        loop(place(node, domain, node.sources()))
                .stores
                .add(new Loop.Store(node.source(0), Access.of(allocate(node), 0, strides), reduce.fn()));
    }

    /** Each part is written straight into its window by the loop that computes it. */
    private void concat(Node node, int axis) {
        Slot slot = allocate(node);
        long[] strides = node.shape().strides();
        long offset = 0;
        for (Node part : node.sources()) {
            producer.merge(node, write(part, Access.of(slot, offset, strides)), Math::max);
            offset += part.shape().dim(axis) * strides[axis];
        }
    }

    private void product(Node node) {
        List<Access> operands = node.sources().stream().map(this::dense).toList();
        Loop loop = new Loop(Loop.Kind.PRODUCT, node.shape());
        loop.body.add(node);
        producer.put(node, append(new Draft(loop, node, operands)));
    }

    private void library(Node node) {
        List<Access> operands = node.sources().stream().map(this::dense).toList();
        allocate(node);
        producer.put(node, append(new Draft(null, node, operands)));
    }

    /** Finds or opens the loop for a node, and gives it the operands that it does not hold yet. */
    private int place(Node node, Shape domain, List<Node> operands) {
        Loop.Kind kind = Simd.computes(node) ? Loop.Kind.VECTOR : Loop.Kind.SCALAR;
        int earliest = 0;
        for (Node operand : operands) {
            if (!inRegisters(operand) && operand.uniform() == null) {
                read(operand, kind);
            }
            earliest = Math.max(earliest, producerOf(operand) + (inRegisters(operand) ? 0 : 1));
        }
        int pass = earliest < drafts.size() && accepts(earliest, node, kind, domain) ? earliest : drafts.size() - 1;
        while (pass >= earliest && !accepts(pass, node, kind, domain)) {
            pass--;
        }
        pass = pass < earliest ? append(new Draft(new Loop(kind, domain), null, List.of())) : pass;
        for (Node operand : operands) {
            load(loop(pass), operand);
        }
        producer.put(node, pass);
        return pass;
    }

    private boolean accepts(int pass, Node node, Loop.Kind kind, Shape domain) {
        Draft draft = drafts.get(pass);
        Loop loop = draft.loop();
        if (loop == null || !loop.domain.equals(domain)) {
            return false;
        }
        if (loop.kind != Loop.Kind.PRODUCT) {
            return loop.kind == kind && loop.size() < LARGEST_LOOP;
        }
        DType type = requireNonNull(draft.head()).element();
        return kind == Loop.Kind.VECTOR
                && node.op() instanceof Op.Elementwise
                && loop.size() < LARGEST_EPILOGUE
                && ProductPass.sharesRightOperand(requireNonNull(draft.head()), draft.operands())
                && (node.element() == type || isComparison(node))
                && node.sources().stream().anyMatch(loop.body::contains)
                && node.sources().stream()
                        .allMatch(source -> loop.body.contains(source) || (source.element() == type && isBias(source)));
    }

    private static boolean isComparison(Node node) {
        return node.op() instanceof Op.Elementwise(Fn fn) && fn.isComparison();
    }

    /** Whether a value is a constant that varies along the last axis at most. */
    private static boolean isBias(Node node) {
        long[] strides = Views.strides(node);
        return node.isConstant()
                && IntStream.range(0, strides.length)
                        .allMatch(axis -> strides[axis] == 0
                                || node.shape().dim(axis) == 1
                                || (axis == strides.length - 1 && strides[axis] == 1));
    }

    /** Adds a store to the loop that holds a value, or else copies it. Gives the pass that does so. */
    private int write(Node value, Access target) {
        int pass = producerOf(value);
        boolean direct = inRegisters(value)
                && switch (loop(pass).kind) {
                    case VECTOR ->
                        target.innerStride(value.shape()) == 1 && loop(pass).size() < LARGEST_LOOP * 3 / 2;
                    case SCALAR, COPY -> loop(pass).size() < LARGEST_LOOP * 3 / 2;
                    case PRODUCT -> false;
                };
        if (!direct) {
            Loop copy = new Loop(Loop.Kind.COPY, value.shape());
            load(copy, value);
            pass = append(new Draft(copy, null, List.of()));
        }
        loop(pass).stores.add(new Loop.Store(value, target, null));
        return pass;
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
        if (node.op() instanceof Op.View) {
            Loop copy = new Loop(Loop.Kind.COPY, node.shape());
            load(copy, node);
            copy.stores.add(new Loop.Store(
                    node, Access.of(allocate(node), 0, node.shape().strides()), null));
            producer.put(node, append(new Draft(copy, null, List.of())));
        } else if (inRegisters(node)) {
            loop(producerOf(node))
                    .stores
                    .add(new Loop.Store(
                            node, Access.of(allocate(node), 0, node.shape().strides()), null));
        } else {
            memory.put(node, newSlot(node.isConstant() ? Slot.Kind.CONSTANT : Slot.Kind.INPUT, node));
        }
        return slotOf(node);
    }

    private static boolean inRegisters(Node node) {
        return node.op() instanceof Op.Elementwise || node.op() instanceof Op.MatMul;
    }

    /** The pass after which a value exists, or -1 if it does from the start. */
    private int producerOf(Node node) {
        return producer.getOrDefault(node, producer.getOrDefault(node.base(), -1));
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

    private int append(Draft draft) {
        drafts.add(draft);
        return drafts.size() - 1;
    }

    private Loop loop(int pass) {
        return requireNonNull(drafts.get(pass).loop());
    }
}
