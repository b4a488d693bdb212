package dev.millrace.lanes.cpu;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.device.Kernel;
import dev.millrace.engine.ir.FftPasses;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import dev.millrace.engine.memory.Pool;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A program as passes that run one after another over tiles of rows. */
final class CpuKernel implements Kernel {
    final List<Slot> slots;
    final List<Slot> outputs;
    final List<Type> types;
    final List<Pass> passes = new ArrayList<>();
    final Scratch scratch;

    CpuKernel(Program program, Routines routines) {
        Partitioner parts = new Partitioner(Substitutes.withArithmetic(program.rewrite(FftPasses::rewrite)
                .rewrite(SmallProducts::rewrite)
                .rewrite(new Fission()::rewrite)));
        slots = parts.slots;
        outputs = parts.outputs;
        types = program.outputs().stream().map(Node::type).toList();
        List<Set<Slot>> touched = new ArrayList<>();
        for (Draft draft : parts.drafts) {
            List<Access> accesses = new ArrayList<>(draft.operands);
            Loop loop = draft.loop;
            Node head = draft.head;
            if (loop == null) {
                Access result = new Access(parts.slotOf(requireNonNull(head)), 0, List.of());
                passes.add(new LibraryPass(head, draft.operands, result));
                accesses.add(result);
            } else {
                passes.add(head == null ? new LoopPass(loop, routines) : product(head, draft.operands, loop, routines));
                accesses.addAll(loop.accesses());
            }
            touched.add(accesses.stream().map(Access::slot).collect(Collectors.toCollection(LinkedHashSet::new)));
        }
        scratch = new Scratch(touched);
    }

    private static Pass product(Node product, List<Access> operands, Loop loop, Routines routines) {
        return PanelPass.suits(product, operands.getFirst())
                ? new PanelPass(product, operands, loop.stores.getFirst().target(), routines)
                : new ProductPass(product, operands, loop, routines);
    }

    @Override
    public long memoryBytes(int lanes, int batchRows) {
        long laneBytes = Pool.footprint(scratch.bytes(scratch.tileRows(batchRows)));
        long sharedBytes = 0;
        for (Slot slot : slots) {
            if (slot.node().op() instanceof Op.Constant(Tensor value) && slot.kind() == Slot.Kind.CONSTANT) {
                sharedBytes += Pool.footprint(LoadedKernel.constantBytes(value));
            } else if (slot.node().element() == DType.STRING && slot.kind() != Slot.Kind.SCRATCH) {
                laneBytes += Pool.footprint(batchRows * slot.rowBytes());
            }
        }
        return sharedBytes + lanes * laneBytes;
    }

    @Override
    public String listing() {
        return passes.stream().map(Pass::listing).collect(Collectors.joining());
    }

    @Override
    public Loaded load(Pool pool, int batchRows) {
        return new LoadedKernel(this, pool, batchRows);
    }
}
