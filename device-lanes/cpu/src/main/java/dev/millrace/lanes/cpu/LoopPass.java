package dev.millrace.lanes.cpu;

import static dev.millrace.engine.memory.Unchecked.MEMORY;

import dev.millrace.engine.data.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Runs a nest of generated loops. */
final class LoopPass implements Pass {
    private final Nest nest;
    private final long work;

    /** The targets that add up in memory, with the value at which each starts. */
    private final Map<Slot, Tensor> starts = new HashMap<>();

    private final Supplier<Tiered> routine;

    LoopPass(Loop loop, Routines routines) {
        nest = new Nest(loop);
        routine = routines.lazily(nest);
        work = (long) loop.size() * loop.domain.size();
        for (Loop.Store store : loop.stores) {
            if (store.fold() != null && !nest.foldsInRegisters(store)) {
                starts.put(
                        store.target().slot(),
                        Total.identity(store.fold(), store.target().element()));
            }
        }
    }

    @Override
    public boolean run(long[] slots, int rows) {
        starts.forEach((slot, start) -> fill(slots[slot.id()], rows * slot.rowBytes(), start.data()));

        int[] lengths = nest.lengths.clone();
        lengths[0] = Math.multiplyExact(lengths[0], rows);
        return routine.get()
                .run(
                        nest,
                        nest.cursors.start(slots, 0, new long[nest.pointerCount()]),
                        lengths,
                        lengths[nest.inner] >= nest.lanes());
    }

    private static void fill(long address, long bytes, MemorySegment element) {
        MemorySegment.copy(element, 0, MEMORY, address, element.byteSize());
        for (long done = element.byteSize(); done < bytes; done *= 2) {
            MemorySegment.copy(MEMORY, address, MEMORY, address + done, Math.min(done, bytes - done));
        }
    }

    @Override
    public long work() {
        return work;
    }

    @Override
    public String listing() {
        return "for each row, over " + nest.loop.domain + ": " + nest.cursors + "\n" + nest.listing();
    }
}
