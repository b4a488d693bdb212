package dev.millrace.engine.expr;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Views;
import java.util.List;

/** Windows, transforms and rankings along the last axis. */
final class SignalFunctions {
    private static final int LONGEST_WINDOW = 1 << 24;

    private SignalFunctions() {}

    static Node hann(Args args) {
        int n = args.integer("n", 0);
        if (n < 1 || n > LONGEST_WINDOW) {
            throw new PipelineException("the length must be from 1 to " + LONGEST_WINDOW + ", not " + n);
        }
        return Node.constant(Tensor.ofDoubles(
                Type.of(DType.F32, n), i -> n == 1 ? 1 : 0.5 - 0.5 * Math.cos(2 * Math.PI * i / n)));
    }

    static Node alongLastAxis(Args args) {
        int axis = Args.axis(-1, args.value("x").shape().rank());
        if (args.function().equals("cumsum")) {
            return args.checked().runningSum(args.numbers("x"));
        }
        Node x = args.floats("x");
        if (args.function().equals("softmax")) {
            Node weights =
                    x.sub(Views.expand(x.reduce(Fn.MAX, axis, axis + 1), axis)).apply(Fn.EXP);
            return weights.mul(Views.expand(x.like(1).div(args.checked().sum(weights, axis, axis + 1)), axis));
        }
        int bins = x.shape().dim(axis) / 2 + 1;
        if (args.function().equals("power_spectrum")) {
            return Node.of(new Op.Fft(true), x.type().with(x.shape().with(axis, bins)), List.of(x));
        }
        return Views.swapLastAxes(Node.of(
                new Op.Fft(false), x.type().with(x.shape().splice(axis, axis + 1, 2, bins)), List.of(x)));
    }

    static Node greatest(Args args) {
        Node x = args.value("x").node();
        int axis = Args.axis(-1, x.shape().rank());
        int length = x.shape().dim(axis);
        int k = args.integer("k", 0);
        if (k < 1 || k > length) {
            throw new PipelineException("'k' must be from 1 to " + length + " for " + x.type() + ", not " + k);
        }
        Node best = Node.of(new Op.SelectK(), new Type(DType.I32, x.shape().with(axis, k)), List.of(args.numbers("x")));
        if (args.function().equals("argtopk")) {
            return best.cast(DType.I64);
        }
        return x.gather(best.add(Views.reshape(
                Node.range(x.type().size() / length, length), x.shape().with(axis, 1))));
    }
}
