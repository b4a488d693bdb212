package dev.millrace.lanes.cpu;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Calls a vector routine on dummy memory, on a background thread, until the JIT compiler has finished with it. That
 * shows when a call no longer allocates, as uncompiled vectors are objects on the heap.
 */
final class Rehearsal {
    private static final Scheduler STAGE = Schedulers.newSingle("millrace-warm-up", true);
    private static final int CALLS_PER_TURN = 8;

    /** By then the compiler has been asked, and more calls would only take its processor. */
    private static final int EAGER_CALLS = 96;

    private static final int EMPTY_CALLS = 200;

    private static final long EAGER_NS = 300_000_000;
    private static final long PAUSE_MS = 4;

    /** A routine that still allocates after this long needs an instruction that this processor lacks. */
    private static final long PATIENCE_NS = 120_000_000_000L;

    /** Without the optimising compiler, no routine would ever be ready. */
    private static final boolean CAN_SUCCEED =
            !System.getProperty("java.vm.info", "").matches(".*(emulated-client|interpreted).*");

    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final Routine routine;
    private final Consumer<Routine> whenReady;
    private final Arena arena = Arena.ofConfined();
    private final long[] pointers;
    private final int[] lengths;
    private final int[] noLengths;
    private final long startNs = System.nanoTime();
    private long busyNs;
    private int calls;

    private Rehearsal(Blueprint blueprint, Consumer<Routine> whenReady) {
        this.whenReady = whenReady;
        routine = Code.generate(blueprint, blueprint.lanes());
        lengths = blueprint.rehearsalLengths();
        noLengths = new int[lengths.length];
        pointers = new long[blueprint.pointerCount()];
        long reach = Math.ceilDiv(blueprint.rehearsalReachBytes(), 64) * 64;
        Arrays.fill(pointers, arena.allocate(2 * reach, 64).address() + reach);
    }

    static void schedule(Blueprint blueprint, Consumer<Routine> whenReady) {
        if (CAN_SUCCEED) {
            STAGE.schedule(() -> new Rehearsal(blueprint, whenReady).turn());
        }
    }

    private void turn() {
        long turnNs = System.nanoTime();
        boolean eager = calls < EAGER_CALLS && busyNs < EAGER_NS;
        long allocated = threads.getCurrentThreadAllocatedBytes();
        for (int call = 0; call < (eager ? CALLS_PER_TURN : 1); call++) {
            routine.run(pointers, lengths);
            calls++;
            routine.runEmpty(pointers, noLengths, EMPTY_CALLS);
        }
        if (threads.getCurrentThreadAllocatedBytes() == allocated && allocated >= 0) {
            arena.close();
            whenReady.accept(routine);
        } else if (turnNs - startNs > PATIENCE_NS) {
            arena.close();
        } else {
            busyNs += System.nanoTime() - turnNs;
            STAGE.schedule(this::turn, eager ? 0 : PAUSE_MS, TimeUnit.MILLISECONDS);
        }
    }
}
