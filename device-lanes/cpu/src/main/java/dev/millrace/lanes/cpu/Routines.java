package dev.millrace.lanes.cpu;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where a kernel gets its generated code. */
interface Routines {
    Tiered of(Blueprint blueprint);

    /** Generates nothing until a row needs it, so that checking or explaining a pipeline stays quick. */
    default Supplier<Tiered> lazily(Blueprint blueprint) {
        AtomicReference<@Nullable Tiered> known = new AtomicReference<>();
        return () -> {
            Tiered routine = known.get();
            if (routine == null) {
                routine = of(blueprint);
                known.set(routine);
            }
            return routine;
        };
    }
}
