package dev.millrace.engine.expr;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.ir.Interpreter;
import dev.millrace.engine.ir.Node;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A lowered expression. A weak value is made of literals alone, and adopts the type of what it meets. */
record Value(Node node, boolean weak, Faults faults) {
    static Value of(Node node) {
        return new Value(node, false, new Faults(true));
    }

    DType element() {
        return node.element();
    }

    Shape shape() {
        return node.shape();
    }

    /** The value, if it is known before the run. */
    @Nullable
    Tensor constant() {
        return node.isConstant()
                ? Interpreter.evaluate(List.of(node), List.of()).getFirst()
                : null;
    }
}
