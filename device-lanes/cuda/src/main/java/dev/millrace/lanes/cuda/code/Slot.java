package dev.millrace.lanes.cuda.code;

import dev.millrace.engine.data.Type;
import java.util.Locale;

/**
 * Memory that kernels read or write.
 *
 * @param index its place among the slots of its kind
 * @param type what it holds for each row, or for all rows if it is a constant
 */
record Slot(Kind kind, int index, Type type) {
    enum Kind {
        COLUMN,
        CONSTANT,
        SCRATCH
    }

    String name() {
        return kind.name().toLowerCase(Locale.ROOT) + index;
    }

    /** The element at an index within the kernel's current row. */
    String at(String element) {
        return name() + "[" + (kind == Kind.CONSTANT ? "" : "row * " + type.size() + " + ") + element + "]";
    }
}
