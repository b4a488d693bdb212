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

    private final boolean perElement;

    /** Only element-wise work keeps the masks whole, as only its masks broadcast with its result. */
    Faults(boolean perElement) {
        this.perElement = perElement;
    }

    void add(Fault fault, Node elements) {
        Node mask = perElement ? elements : elements.any();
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
        Faults scalars = new Faults(false);
        scalars.addAll(this, mask -> mask);
        return scalars;
    }

    Map<Fault, Node> toMap() {
        return Collections.unmodifiableMap(masks);
    }
}
