package dev.millrace;

import dev.millrace.engine.data.Options;
import java.time.Duration;
import java.util.List;

/** How {@link Flow#join} pairs rows. Each method gives a changed copy. */
public final class Join {
    final Options options;

    private Join(Options options) {
        this.options = options;
    }

    /** Each left row takes the latest right row that is not after it, and at most this long before. */
    public static Join asOf(Duration reach) {
        return new Join(Options.NONE.with("asof", reach));
    }

    /** Every pair whose right time less its left time lies within these bounds, both included. */
    public static Join between(Duration low, Duration high) {
        return new Join(Options.NONE.with("between", List.of(low, high)));
    }

    public Join by(String... keys) {
        return new Join(options.with("by", List.of(keys)));
    }

    /** Keeps left rows that have no match, as an as-of join does unless told otherwise. */
    public Join left() {
        return new Join(options.with("how", "left"));
    }

    /** Drops and counts left rows that have no match, as an interval join does unless told otherwise. */
    public Join inner() {
        return new Join(options.with("how", "inner"));
    }

    /** The number, bool, string or instant that a right column has where there is no match. */
    public Join fill(String column, Object value) {
        return new Join(
                options.with("fill", options.nested("fill").with(column, value).toMap()));
    }
}
