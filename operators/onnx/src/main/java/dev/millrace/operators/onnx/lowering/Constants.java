package dev.millrace.operators.onnx.lowering;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Interpreter;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.util.List;
import java.util.function.UnaryOperator;

/** Computes, before the run, what depends on no row. */
final class Constants {
    /** A few bytes of a file must not ask for the whole heap. */
    private static final int MOST_ELEMENTS = 1 << 28;

    private Constants() {}

    /** The value of a node that reads no input. */
    static Tensor value(Node node) {
        if (node.type().size() > MOST_ELEMENTS) {
            throw new PipelineException("a constant has at most 2^28 elements, but one is " + node.type());
        }
        return Interpreter.evaluate(List.of(node), List.of()).getFirst();
    }

    /** A node that reads no input, as one constant. A single value that is repeated stays so. */
    static Node fold(Node node) {
        return node.op() instanceof Op.Constant || node.uniform() != null ? node : Node.constant(value(node));
    }

    /** Rearranges a tensor, once and for all if it is a constant, so that no kernel does so for each row. */
    static Node rearrange(Node node, UnaryOperator<Node> change) {
        return node.isConstant() ? fold(change.apply(node)) : change.apply(node);
    }

    static Node vector(long... values) {
        return Node.constant(Tensor.ofLongs(Type.of(DType.I64, values.length), i -> values[i]));
    }
}
