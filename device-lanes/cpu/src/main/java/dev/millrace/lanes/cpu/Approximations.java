package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Rewrites the transcendental functions of f32 as plain arithmetic, which fuses and vectorises. The coefficients
 * are minimax fits of the relative error, lowest power first.
 */
final class Approximations {
    /** (exp(r) - 1 - r) / r^2 for |r| up to ln(2) / 2. */
    private static final double[] EXP = {0.4999999955, 0.1666657688, 0.04166685427, 0.008363213814, 0.001390131544};

    /** (log(1 + f) - f) / f^2 for |f| up to 1/3. */
    private static final double[] LOG = {
        -0.500000002,
        0.3333327171,
        -0.2499988617,
        0.2000730025,
        -0.1667595309,
        0.1405461218,
        -0.1225049558,
        0.1375450963,
        -0.1259504593
    };

    /** sin(2 pi t) / t, in t^2, for |t| up to 1/4. */
    private static final double[] SIN = {6.283185307, -41.3417021, 81.60522369, -76.70417025, 42.00779712, -14.38139065
    };

    private static final double[] TANH_ABOVE = {1, 0.1338029944, 0.00349472536, 2.059486263e-05, 1.333488723e-08};
    private static final double[] TANH_BELOW = {1, 0.4671361484, 0.02587370075, 0.0003284223058, 7.76848176e-07};
    private static final double[] ERF_ABOVE = {
        1.128379146, 0.1905680282, 0.05276649989, 0.003771605582, 0.0002848504677, 2.046603087e-06
    };
    private static final double[] ERF_BELOW = {
        1, 0.5022192494, 0.1141726356, 0.01498129165, 0.001163680619, 3.805407823e-05
    };

    /** Where each rational function is exactly 1, and has not yet been above it. */
    private static final float TANH_LIMIT = 0x1.05f5fcp+3f;

    private static final float ERF_LIMIT = 0x1.d1714p+1f;

    private static final String PI =
            "3.14159265358979323846264338327950288419716939937510582097494459230781640628620899";
    private static final int MANTISSA_BITS = 23;
    private static final double LN_2 = Math.log(2);

    private static final Map<Fn, UnaryOperator<Node>> BY_FUNCTION = Map.of(
            Fn.EXP, Approximations::exp,
            Fn.LOG, Approximations::log,
            Fn.LOG1P, Approximations::log1p,
            Fn.SIN, x -> sine(x, 0),
            Fn.COS, x -> sine(x, 0.25),
            Fn.TANH, x -> saturating(x, TANH_LIMIT, TANH_ABOVE, TANH_BELOW),
            Fn.ERF, x -> saturating(x, ERF_LIMIT, ERF_ABOVE, ERF_BELOW));

    private Approximations() {}

    static Optional<UnaryOperator<Node>> of(Node node) {
        return node.op() instanceof Op.Elementwise(Fn fn) && node.element() == DType.F32
                ? Optional.ofNullable(BY_FUNCTION.get(fn))
                : Optional.empty();
    }

    static Node rewrite(Node node) {
        return of(node).map(approximation -> approximation.apply(node.source(0)))
                .orElse(node);
    }

    private static Node exp(Node x) {
        Node rounder = x.like(0x1.8p23);
        Node bounded = x.atLeast(x.like(-104)).atMost(x.like(89));
        Node shifted = bounded.fma(x.like(1 / LN_2), rounder);
        Node k = shifted.sub(rounder);
        Node r = k.fma(x.like((float) LN_2 - LN_2), k.fma(x.like(-LN_2), bounded));
        Node mantissa = r.mul(r).fma(polynomial(r, EXP), r).add(x.like(1));
        // Scaling in two halves reaches both infinity and the subnormal numbers.
        Node exponent = shifted.bitcast(DType.I32).sub(rounder.bitcast(DType.I32));
        Node half = exponent.apply(Fn.SHIFT_RIGHT, exponent.like(1));
        return mantissa.mul(powerOfTwo(half)).mul(powerOfTwo(exponent.sub(half)));
    }

    private static Node powerOfTwo(Node exponent) {
        return exponent.add(exponent.like(Float.MAX_EXPONENT))
                .apply(Fn.SHIFT_LEFT, exponent.like(MANTISSA_BITS))
                .bitcast(DType.F32);
    }

    private static Node log(Node x) {
        Node subnormal = x.lt(x.like(Float.MIN_NORMAL));
        Node bits = subnormal.select(x.mul(0x1p23), x).bitcast(DType.I32);
        Node exponentBits = bits.sub(x.like(2.0 / 3).bitcast(DType.I32)).and(bits.like(-1 << MANTISSA_BITS));
        Node f = bits.sub(exponentBits).bitcast(DType.F32).sub(x.like(1));
        Node k = exponentBits.cast(DType.F32).fma(x.like(0x1p-23), subnormal.select(x.like(-MANTISSA_BITS), x.like(0)));
        Node result = k.fma(x.like(LN_2), f.mul(f).fma(polynomial(f, LOG), f));
        Node edge =
                x.lt(x.like(0)).select(x.like(Double.NaN), x.eq(x.like(0)).select(x.like(Double.NEGATIVE_INFINITY), x));
        return isPositiveAndFinite(x).select(result, edge);
    }

    /** Adds back what rounding took from {@code 1 + x}. */
    private static Node log1p(Node x) {
        Node sum = x.add(x.like(1));
        return log(sum).add(isPositiveAndFinite(sum)
                .select(x.sub(sum.sub(x.like(1))).div(sum), x.like(0)));
    }

    private static Node isPositiveAndFinite(Node x) {
        return x.gt(x.like(0)).and(x.lt(x.like(Double.POSITIVE_INFINITY)));
    }

    /**
     * Counts the angle in turns. An f32 times a 28-bit piece of 1 / (2 pi) is exact in f64, so whole turns drop out
     * exactly, however large the angle is.
     */
    private static Node sine(Node x, double extraTurns) {
        int pieces = 7;
        int pieceBits = 28;
        BigInteger inverse = new BigDecimal(BigInteger.ONE.shiftLeft(pieces * pieceBits - 1))
                .divideToIntegralValue(new BigDecimal(PI))
                .toBigInteger();
        Node angle = x.cast(DType.F64);
        Node turns = angle.like(extraTurns);
        for (int piece = 1; piece <= pieces; piece++) {
            long digits = inverse.shiftRight((pieces - piece) * pieceBits).longValue() & ((1L << pieceBits) - 1);
            Node product = angle.mul(Math.scalb((double) digits, -piece * pieceBits));
            turns = turns.add(product.sub(Substitutes.rint(product)));
        }
        Node t = turns.sub(Substitutes.rint(turns));
        Node folded = t.gt(t.like(0.25))
                .select(
                        t.like(0.5).sub(t),
                        t.lt(t.like(-0.25)).select(t.like(-0.5).sub(t), t));
        return folded.mul(polynomial(folded.mul(folded), SIN)).cast(DType.F32);
    }

    private static Node saturating(Node x, float limit, double[] above, double[] below) {
        Node bounded = x.atLeast(x.like(-limit)).atMost(x.like(limit));
        Node square = bounded.mul(bounded);
        return polynomial(square, above).mul(bounded).div(polynomial(square, below));
    }

    private static Node polynomial(Node x, double[] coefficients) {
        Node sum = x.like(coefficients[coefficients.length - 1]);
        for (int power = coefficients.length - 2; power >= 0; power--) {
            sum = sum.fma(x, x.like(coefficients[power]));
        }
        return sum;
    }
}
