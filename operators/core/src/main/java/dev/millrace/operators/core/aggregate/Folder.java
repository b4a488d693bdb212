package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.device.Steps;

/** Carries out operations for one or more {@link Part parts}. */
interface Folder {
    /** Writes the state of no values to a cell of zeros, at its first word. */
    void blank(long cell);

    void run(Operation operation, long[] addresses, Steps steps);
}
