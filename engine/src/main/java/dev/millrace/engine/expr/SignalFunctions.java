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
        int n = length(args);
        return Node.constant(Tensor.ofDoubles(
                Type.of(DType.F32, n), i -> n == 1 ? 1 : 0.5 - 0.5 * Math.cos(2 * Math.PI * i / n)));
    }

    static Node arange(Args args) {
        return Node.constant(Tensor.ofLongs(Type.of(DType.I64, length(args)), i -> i));
    }

    private static int length(Args args) {
        int n = args.integer("n", 0);
        if (n < 1 || n > LONGEST_WINDOW) {
            throw new PipelineException("the length must be from 1 to " + LONGEST_WINDOW + ", not " + n);
        }
        return n;
    }

    static Node alongLastAxis(Args args) {
        int axis = Args.axis(-1, args.value("x").shape().rank());
        if (args.function().equals("cumsum")) {
            return args.checked().runningSum(args.numbers("x"));
        }
        Node x = args.floats("x");

        Node weights =
                x.sub(Views.expand(x.reduce(Fn.MAX, axis, axis + 1), axis)).apply(Fn.EXP);
        return weights.mul(Views.expand(x.like(1).div(args.checked().sum(weights, axis, axis + 1)), axis));
    }

    static Node spectrum(Args args) {
        Node x = args.floats("x");
        int axis = Args.axis(-1, x.shape().rank());
        int given = x.shape().dim(axis);
        int n = args.has("n") ? length(args) : given;
        Node fitted = n <= given
                ? Views.slice(x, axis, 0, n, 1)
                : Views.concat(List.of(x, Views.broadcast(x.like(0), x.shape().with(axis, n - given))), axis);
        return args.function().equals("power_spectrum")
                ? Node.of(new Op.Fft(true), x.type().with(x.shape().with(axis, n / 2 + 1)), List.of(fitted))
                : Views.swapLastAxes(transform(fitted));
    }

    /** Gives {@code [..., 2, n/2+1]}. */
    private static Node transform(Node x) {
        int axis = x.shape().rank() - 1;
        return Node.of(
                new Op.Fft(false),
                x.type().with(x.shape().splice(axis, axis + 1, 2, x.shape().dim(axis) / 2 + 1)),
                List.of(x));
    }

    /**
     * The Hilbert transform needs an inverse Fourier transform. Hartley's transform is its own inverse, and is the real
     * less the imaginary part of Fourier's, so two forward transforms of real values do.
     */
    static Node envelope(Args args) {
        Node x = args.floats("x");
        int axis = Args.axis(-1, x.shape().rank());
        int n = x.shape().dim(axis);
        if (n < 3) {
            return x.abs();
        }
        Node bins = transform(x);
        Node positive = Node.constant(
                Tensor.ofDoubles(Type.of(x.element(), n / 2 + 1), k -> k == 0 || 2 * k == n ? 0 : 1.0 / n));
        Node turned = transform(hartley(
                Views.index(bins, axis, 1).mul(positive),
                Views.index(bins, axis, 0).mul(positive.neg()),
                n));
        Node hilbert = hartley(Views.index(turned, axis, 0), Views.index(turned, axis, 1), n);
        return x.fma(x, hilbert.mul(hilbert)).apply(Fn.SQRT);
    }

    /** All n Hartley coefficients, from the lower half of a spectrum. */
    private static Node hartley(Node re, Node im, int n) {
        int axis = re.shape().rank() - 1;
        int mirrored = (n - 1) / 2;
        return Views.concat(
                List.of(
                        re.sub(im),
                        Views.slice(re, axis, mirrored, mirrored, -1)
                                .add(Views.slice(im, axis, mirrored, mirrored, -1))),
                axis);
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
