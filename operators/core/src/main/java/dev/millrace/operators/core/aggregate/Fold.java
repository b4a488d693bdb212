package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.ir.Node;
import java.util.List;

/** How values add up, as scalars of the tensor IR. A state is a few f64 or i64. Missing values leave it as it is. */
interface Fold {
    /** A result, from a state. */
    interface Finish {
        Node of(List<Node> state);
    }

    /** The constants that are the state of no values. */
    List<Node> empty();

    /** The state of one value. {@code order} is its event time in a window, and is otherwise the same for all. */
    List<Node> of(Node value, Node order);

    List<Node> merge(List<Node> earlier, List<Node> later);
}
