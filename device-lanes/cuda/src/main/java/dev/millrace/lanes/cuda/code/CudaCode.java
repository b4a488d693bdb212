package dev.millrace.lanes.cuda.code;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.device.Accelerator;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import dev.millrace.engine.memory.Pool;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A program as CUDA C. Every kernel takes the same four arguments: a table of the batch's columns, the constants,
 * scratch space, and the number of rows. Only the table differs from batch to batch, so the launches can be replayed.
 */
public final class CudaCode implements Accelerator.Code {
    public static final int BLOCK = Prelude.BLOCK;

    private static final int ALIGNMENT = 16;

    /** One kernel, and the library call that can take its place. */
    public record Launch(
            String function, long threadsPerRow, @Nullable Gemm gemm) {}

    private final Map<Slot, Tensor> constants;
    private final Map<Slot, Long> offsets = new HashMap<>();
    private final List<Launch> launches = new ArrayList<>();
    private final StringBuilder listing = new StringBuilder();
    private long constantBytes;
    private long scratchBytesPerRow;

    public CudaCode(Program program) {
        Drafts drafts = new Drafts(program.rewrite(Fourier::rewrite).merged());
        constants = drafts.constants;
        for (Slot slot : constants.keySet()) {
            offsets.put(slot, constantBytes);
            constantBytes += padded(slot);
        }
        shareScratch(drafts.kernels);
        for (Drafts.Draft draft : drafts.kernels) {
            String name = "pass" + launches.size();
            listing.append("KERNEL(" + name + ") {\n");
            slots(draft).forEach(slot -> listing.append(declaration(slot)));
            listing.append(draft.body()).append("}\n");
            Drafts.Product product = draft.product();
            launches.add(new Launch(name, draft.threadsPerRow(), product == null ? null : gemm(product)));
        }
    }

    private static long padded(Slot slot) {
        return Math.ceilDiv(slot.type().bytes(), ALIGNMENT) * ALIGNMENT;
    }

    private static List<Slot> slots(Drafts.Draft draft) {
        return Stream.concat(draft.body().read.stream(), draft.body().written.stream())
                .distinct()
                .toList();
    }

    /** Gives each slot the first gap that is free from its first kernel to its last. */
    private void shareScratch(List<Drafts.Draft> kernels) {
        Map<Slot, Drafts.Draft> lastUse = new HashMap<>();
        kernels.forEach(kernel -> slots(kernel).forEach(slot -> lastUse.put(slot, kernel)));
        TreeMap<Long, Slot> live = new TreeMap<>();
        for (Drafts.Draft kernel : kernels) {
            for (Slot slot : slots(kernel)) {
                if (slot.kind() == Slot.Kind.SCRATCH && !offsets.containsKey(slot)) {
                    long start = 0;
                    for (Map.Entry<Long, Slot> taken : live.entrySet()) {
                        if (taken.getKey() < start + padded(slot)) {
                            start = taken.getKey() + padded(taken.getValue());
                        }
                    }
                    live.put(start, slot);
                    offsets.put(slot, start);
                    scratchBytesPerRow = Math.max(scratchBytesPerRow, start + padded(slot));
                }
            }
            live.values().removeIf(slot -> kernel.equals(lastUse.get(slot)));
        }
    }

    private long offset(Slot slot) {
        return requireNonNull(offsets.get(slot));
    }

    private String declaration(Slot slot) {
        String address = switch (slot.kind()) {
            case COLUMN -> "columns[" + slot.index() + "]";
            case CONSTANT -> "(constants + " + offset(slot) + ")";
            case SCRATCH -> "(scratch + rows * " + offset(slot) + ")";
        };
        return "  %1$s* %2$s = (%1$s*) %3$s;\n"
                .formatted(Scalars.storedType(slot.type().element()), slot.name(), address);
    }

    private Gemm gemm(Drafts.Product product) {
        Op.MatMul sizes = (Op.MatMul) product.node().op();
        return new Gemm(
                sizes.batch() * sizes.m(),
                sizes.k(),
                sizes.n(),
                offset(product.left()),
                offset(product.weights()),
                Gemm.isTransposed(product.node()),
                offset(product.result()));
    }

    public String source() {
        return Prelude.SOURCE + listing;
    }

    public List<Launch> launches() {
        return launches;
    }

    public long constantBytes() {
        return constantBytes;
    }

    public void copyConstantsTo(MemorySegment memory) {
        constants.forEach((slot, value) -> memory.asSlice(offset(slot)).copyFrom(value.data()));
    }

    public long scratchBytes(int rows) {
        return rows * scratchBytesPerRow;
    }

    @Override
    public String listing() {
        return listing.toString();
    }

    @Override
    public long memoryBytes(int lanes, int batchRows) {
        return Pool.footprint(constantBytes) + lanes * Pool.footprint(scratchBytes(batchRows));
    }
}
