package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Supplier;

/**
 * One piece of state, and the columns that are read from it.
 *
 * @param input the hidden column that it folds, as f64, i64, timestamps or strings; empty for a count of rows
 * @param lag how many rows back a {@code lag} looks, and otherwise zero
 * @param unbounded whether it runs over all of a key's rows, whatever the window
 */
record Measure(String input, Type type, Supplier<Fold> folds, int lag, boolean unbounded, List<Reading> readings) {
    /** Gives a result as a word. */
    interface Finish {
        long apply(Fold fold, MemorySegment state, long at);
    }

    record Reading(String column, Type type, Finish finish) {}

    boolean holdsStrings() {
        return type.element() == DType.STRING;
    }
}
