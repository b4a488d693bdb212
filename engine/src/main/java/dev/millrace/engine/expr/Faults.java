package dev.millrace.engine.expr;

import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.ir.Node;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** For each kind of fault, a bool node that marks the elements which have it. */
final class Faults {
    private final EnumMap<Fault, Node> masks = new EnumMap<>(Fault.class);

    void add(Fault fault, Node mask) {
        Tensor known = mask.uniform();
        if (known == null || known.getLong(0) != 0) {
            masks.merge(fault, mask, Node::or);
        }
    }

    void addAll(Faults others, UnaryOperator<Node> adapt) {
        others.masks.forEach((fault, mask) -> add(fault, adapt.apply(mask)));
    }

    /** One scalar for each kind, which holds where any element has it. */
    Faults perRow() {
        Faults scalars = new Faults();
        scalars.addAll(this, Node::any);
        return scalars;
    }

    Map<Fault, Node> toMap() {
        return Collections.unmodifiableMap(masks);
    }
}
