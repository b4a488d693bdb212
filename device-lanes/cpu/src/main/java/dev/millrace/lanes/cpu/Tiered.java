package dev.millrace.lanes.cpu;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A routine that starts as scalar code. Vector code is a thousand times slower until it is fully compiled, so it is
 * rehearsed elsewhere, once the scalar form has run long enough to be worth it, and takes over when it is ready.
 */
final class Tiered {
    private static final long WORTH_VECTORS_NS = 4_000_000;
    private static final int CALLS_TO_COMPILE = 400;
    private static final int MOST_CACHED = 2048;

    /** By listing, with the one used longest ago first. */
    private static final LinkedHashMap<String, Tiered> CACHE = new LinkedHashMap<>(16, 0.75f, true);

    private final AtomicLong scalarNs = new AtomicLong();
    private final Routine scalar;
    private volatile @Nullable Routine vector;

    private Tiered(Blueprint blueprint) {
        scalar = Code.generate(blueprint, 1);
        scalar.runEmpty(
                new long[blueprint.pointerCount()], new int[blueprint.rehearsalLengths().length], CALLS_TO_COMPILE);
    }

    /** One form from the first call on, however slow, so that the two can be compared. */
    static Tiered fixed(Blueprint blueprint, boolean vectors) {
        Tiered routine = new Tiered(blueprint);
        routine.scalarNs.set(WORTH_VECTORS_NS);
        routine.vector = vectors && blueprint.lanes() > 1 ? Code.generate(blueprint, blueprint.lanes()) : null;
        return routine;
    }

    static Tiered of(Blueprint blueprint) {
        synchronized (CACHE) {
            if (CACHE.size() > MOST_CACHED) {
                CACHE.pollFirstEntry();
            }
            return CACHE.computeIfAbsent(blueprint.listing(), _ -> new Tiered(blueprint));
        }
    }

    /** Says whether the vector form ran. It never does unless the loop is {@code longEnough} to fill a vector. */
    boolean run(Blueprint blueprint, long[] pointers, int[] lengths, boolean longEnough) {
        Routine ready = vector;
        if (ready != null || blueprint.lanes() == 1 || !longEnough) {
            boolean useVector = ready != null && longEnough;
            (useVector ? requireNonNull(ready) : scalar).run(pointers, lengths);
            return useVector;
        }
        long startNs = System.nanoTime();
        scalar.run(pointers, lengths);
        // The first calls are slow whatever the work, so no single call counts for much.
        long spentNs = Math.min(System.nanoTime() - startNs, WORTH_VECTORS_NS / 4);
        long beforeNs = scalarNs.getAndAdd(spentNs);
        if (beforeNs < WORTH_VECTORS_NS && beforeNs + spentNs >= WORTH_VECTORS_NS) {
            Rehearsal.schedule(blueprint, routine -> vector = routine);
        }
        return false;
    }
}
