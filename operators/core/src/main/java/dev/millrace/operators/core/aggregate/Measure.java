package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import java.util.List;

/**
 * One piece of state, and the columns that are read from it.
 *
 * @param input the hidden column that it takes; empty for a count of rows
 */
record Measure(String input, Type type, Method method, List<Reading> readings) {
    /** How the state is kept. All but a fold take f64, or for a lag any other word. */
    sealed interface Method {
        /** Whether it runs over the rows of a window, and not over all of a key's. */
        default boolean isWindowed() {
            return true;
        }
    }

    /** It has a finish for each reading. */
    record Folded(Fold fold, boolean isWindowed, List<Fold.Finish> finishes) implements Method {}

    record Custom(Aggregator aggregator) implements Method {}

    /** Every value of an event-time window, with a quantile for each reading. */
    record Kept(List<Double> fractions) implements Method {}

    /** One quantile of a rolling window. */
    record Ranked(double fraction) implements Method {}

    record Lagged(int rows) implements Method {
        @Override
        public boolean isWindowed() {
            return false;
        }
    }

    /** A filter along an axis, with six coefficients for each section. */
    record Filtered(Tensor sections, int axis) implements Method {
        @Override
        public boolean isWindowed() {
            return false;
        }
    }

    record Reading(String column, Type type) {}

    int elements() {
        return type.size();
    }

    boolean holdsStrings() {
        return type.element() == DType.STRING;
    }
}
