package dev.millrace.lanes.cpu;

import dev.millrace.engine.ir.Node;
import java.util.Locale;

/**
 * A place in memory that holds one node's value for each row of a tile, or once for a constant.
 *
 * @param id its position in the kernel's table of addresses
 */
record Slot(int id, Kind kind, Node node) {
    enum Kind {
        INPUT,
        CONSTANT,
        OUTPUT,
        SCRATCH
    }

    /** The elements from one row to the next. */
    long rowStride() {
        return kind == Kind.CONSTANT ? 0 : node.type().size();
    }

    long rowBytes() {
        return rowStride() * node.element().bytes();
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT) + id;
    }
}
