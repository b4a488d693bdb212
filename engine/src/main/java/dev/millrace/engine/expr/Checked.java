package dev.millrace.engine.expr;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Arithmetic that marks the integers which it gets wrong. Floats pass through unchecked. */
record Checked(Faults faults) {
    /** Beyond this many elements, f32 sums drift by more than a few roundings, so they accumulate in f64. */
    private static final int LONGEST_F32_SUM = 2048;

    Node add(Node a, Node b) {
        Node sum = a.add(b);
        overflow(sum, () -> isNegative(a.apply(Fn.XOR, sum).and(b.apply(Fn.XOR, sum))));
        return sum;
    }

    Node sub(Node a, Node b) {
        Node difference = a.sub(b);
        overflow(difference, () -> wraps(a, b, difference));
        return difference;
    }

    /** Whether {@code a - b} wrapped around to this difference. */
    static Node wraps(Node a, Node b, Node difference) {
        return isNegative(a.apply(Fn.XOR, b).and(a.apply(Fn.XOR, difference)));
    }

    Node mul(Node a, Node b) {
        Node product = a.mul(b);
        overflow(product, () -> strays(product, rough(a).mul(rough(b))));
        return product;
    }

    /** NEG or ABS. */
    Node flip(Fn fn, Node x) {
        overflow(x, () -> x.eq(Node.ofLong(x.element(), x.element().min())));
        return x.apply(fn);
    }

    /** FLOOR_DIV or MOD. */
    Node divide(Fn fn, Node a, Node b) {
        if (a.element().isInteger()) {
            faults.add(Fault.DIVISION_BY_ZERO, b.eq(b.like(0)));
            Tensor divisor = b.uniform();
            if (fn == Fn.FLOOR_DIV && (divisor == null || divisor.getLong(0) == -1)) {
                faults.add(
                        Fault.OVERFLOW,
                        a.eq(Node.ofLong(a.element(), a.element().min())).and(b.eq(b.like(-1))));
            }
        }
        return a.apply(fn, b);
    }

    Node pow(Node base, Node exponent) {
        Tensor fixed = exponent.type().isScalar() ? exponent.uniform() : null;
        double power = fixed == null ? Double.NaN : fixed.getDouble(0);
        if (power == 1) {
            return base;
        }
        if (power == 2 || power == 3 || power == 4) {
            Node square = mul(base, base);
            return power == 2 ? square : mul(square, power == 3 ? base : square);
        }
        if (base.element().isFloat()) {
            if (power == 0.5) {
                return base.apply(Fn.SQRT);
            }
            return power == -1 ? base.like(1).div(base) : base.apply(Fn.POW, exponent);
        }
        Node result = base.apply(Fn.POW, exponent);
        faults.add(Fault.NEGATIVE_POWER, isNegative(exponent));
        faults.add(Fault.OVERFLOW, strays(result, rough(base).apply(Fn.POW, rough(exponent))));
        return result;
    }

    /** The sum over some axes: i64 for integers, and otherwise of the operand's type. */
    Node sum(Node x, int from, int to) {
        if (!x.element().isFloat()) {
            return total(x, from, to);
        }
        boolean drifts = x.shape().axes(from, to).size() > LONGEST_F32_SUM;
        return x.cast(drifts ? DType.F64 : x.element()).reduce(Fn.ADD, from, to).cast(x.element());
    }

    Node runningSum(Node x) {
        Node terms = x.element().isFloat() ? x : x.cast(DType.I64);
        Node sums = Node.of(new Op.Scan(), terms.type(), List.of(terms));
        if (x.element() == DType.I64) {
            overflow(sums, () -> wraps(sums, terms, sums.sub(terms)));
        }
        return sums;
    }

    /** The halves of an i64 add up without overflow, and the upper total shows whether the whole does. */
    private Node total(Node x, int from, int to) {
        UnaryOperator<Node> addUp = part -> part.reduce(Fn.ADD, from, to);
        Node wide = x.cast(DType.I64);
        if (x.element() == DType.I64) {
            Node lower = addUp.apply(wide.and(Node.ofLong(DType.I64, 0xffff_ffffL)));
            Node upper = addUp.apply(wide.apply(Fn.SHIFT_RIGHT, wide.like(32)))
                    .add(lower.apply(Fn.SHIFT_RIGHT, wide.like(32)));
            faults.add(Fault.OVERFLOW, outside(upper, DType.I32));
        }
        return addUp.apply(wide);
    }

    /** A cast between numeric types. */
    Node cast(Node x, DType to, Fault fault) {
        Node wide = x.cast(Promotion.widen(x.element()));
        if (to == DType.BOOL) {
            return wide.ne(wide.like(0));
        }
        if (to.isInteger() && x.element().isFloat()) {
            double least = (double) to.min();
            // A float no wider than the integer has no value between its least and the one below.
            Node isAboveLeast = to.bytes() < wide.element().bytes()
                    ? wide.gt(wide.like(least - 1))
                    : wide.like(least).le(wide);
            faults.add(
                    fault, isAboveLeast.and(wide.lt(wide.like(to.max() + 1.0))).not());
        } else if (to.isInteger()
                && (x.element().min() < to.min() || x.element().max() > to.max())) {
            faults.add(fault, outside(wide, to));
        }
        return x.cast(to);
    }

    private static Node outside(Node x, DType type) {
        return x.lt(Node.ofLong(x.element(), type.min())).or(x.gt(Node.ofLong(x.element(), type.max())));
    }

    private void overflow(Node result, Supplier<Node> mask) {
        if (result.element().isInteger()) {
            faults.add(Fault.OVERFLOW, mask.get());
        }
    }

    private static Node isNegative(Node x) {
        return x.lt(x.like(0));
    }

    private static Node rough(Node x) {
        return x.cast(x.element() == DType.I32 ? DType.F32 : DType.F64);
    }

    /** A result that wrapped is off by a whole turn of its type, which dwarfs the rounding of a float estimate. */
    private static Node strays(Node result, Node estimate) {
        return estimate.sub(rough(result))
                .abs()
                .gt(estimate.like(result.element().max() / 2.0));
    }
}
