package dev.millrace.lanes.cuda.code;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Turns a program into kernels that run one after another. Element-wise work of one size shares a kernel. */
final class Drafts {
    /** Beyond this many characters a kernel takes no more work, which keeps its registers and compile time in bounds. */
    private static final int LONGEST_BODY = 16_000;

    /** One kernel; with a {@code product} if cuBLAS can stand in for it. */
    record Draft(Body body, long threadsPerRow, @Nullable Product product) {}

    /** A product with constant weights, and where its parts lie. */
    record Product(Node node, Slot left, Slot weights, Slot result) {}

    final List<Draft> kernels = new ArrayList<>();
    final Map<Slot, Tensor> constants = new LinkedHashMap<>();
    private final Map<Node, Slot> homes = new HashMap<>();

    /** The last kernel, while it is element-wise and may take more. */
    private @Nullable Draft open;

    private int scratchSlots;

    Drafts(Program program) {
        int inputs = (int) program.nodes().stream()
                .filter(node -> node.op() instanceof Op.Input)
                .count();
        List<Node> outputs = program.outputs();
        IntFunction<Slot> column = output ->
                new Slot(Slot.Kind.COLUMN, inputs + output, outputs.get(output).type());
        Set<Node> stored = Storage.storedNodes(program);
        for (Node node : program.nodes().stream().filter(stored::contains).toList()) {
            switch (node.op()) {
                case Op.Input(int index) -> homes.put(node, new Slot(Slot.Kind.COLUMN, index, node.type()));
                case Op.Constant(Tensor value) -> {
                    if (node.uniform() == null) {
                        homes.put(node, constant(value));
                    }
                }
                case Op.MatMul _ when Gemm.weights(node) != null -> multiply(node);
                default -> {
                    int output = outputs.indexOf(node);
                    Slot home = output < 0 ? scratch(node.type()) : column.apply(output);
                    compute(node, home);
                    homes.put(node, home);
                }
            }
        }
        for (int output = 0; output < outputs.size(); output++) {
            if (!column.apply(output).equals(homes.get(outputs.get(output)))) {
                map(outputs.get(output), column.apply(output), "i");
            }
        }
    }

    private Slot constant(Tensor value) {
        Slot slot = new Slot(Slot.Kind.CONSTANT, constants.size(), value.type());
        constants.put(slot, value);
        return slot;
    }

    private Slot scratch(Type type) {
        return new Slot(Slot.Kind.SCRATCH, scratchSlots++, type);
    }

    private void compute(Node node, Slot home) {
        switch (node.op()) {
            case Op.Reduce reduce -> alone(body -> Collectives.reduce(body, node, reduce, home));
            case Op.Scan _ -> alone(body -> Collectives.scan(body, node, home));
            case Op.SelectK _ -> alone(body -> Collectives.selectK(body, node, home));
            case Op.Fft _ -> {
                Fourier transform = new Fourier(node);
                alone(body -> transform.write(body, constant(transform.twiddles()), home));
            }
            case Op.Concat(int axis) -> {
                int outer = node.shape().axes(0, axis).size();
                int offset = 0;
                for (Node part : node.sources()) {
                    int run = part.type().size() / outer;
                    map(
                            part,
                            home,
                            "i / %1$s * %2$s + %3$s + i %% %1$s"
                                    .formatted(run, node.type().size() / outer, offset));
                    offset += run;
                }
            }
            default -> map(node, home, "i");
        }
    }

    /** A graph replays cuBLAS with the addresses that it was captured with, so both sides stay in scratch space. */
    private void multiply(Node product) {
        Node operand = product.source(0);
        Slot home = homes.get(operand);
        Slot left = home != null && home.kind() == Slot.Kind.SCRATCH ? home : scratch(operand.type());
        if (!left.equals(home)) {
            map(operand, left, "i");
        }
        Slot result = scratch(product.type());
        Body body = new Body(node -> node.equals(operand) ? left : homes.get(node));
        body.read.add(left);
        kernels.add(new Draft(
                body,
                begin(body, product, result, "i"),
                new Product(product, left, requireNonNull(homes.get(Gemm.weights(product))), result)));
        open = null;
        homes.put(product, result);
    }

    private void alone(ToLongFunction<Body> write) {
        Body body = new Body(homes::get);
        kernels.add(new Draft(body, write.applyAsLong(body), null));
        open = null;
    }

    private static long begin(Body body, Node node, Slot target, String index) {
        long threads = Collectives.spread(body, node.type().size(), 1);
        body.store(target, index, body.value(node, "i"));
        return threads;
    }

    /** Stores each element {@code i} of a node at an index of the target. */
    private void map(Node node, Slot target, String index) {
        if (open != null
                && open.threadsPerRow() == node.type().size()
                && open.body().length() < LONGEST_BODY) {
            Body body = open.body();
            int before = body.length();
            String value = body.value(node, "i");
            // What a thread has stored it still holds, so a load of the same slot needs another thread's work.
            if (Collections.disjoint(body.read, body.written)) {
                body.store(target, index, value);
                return;
            }
            body.truncate(before);
        }
        alone(body -> begin(body, node, target, index));
        open = kernels.getLast();
    }
}
