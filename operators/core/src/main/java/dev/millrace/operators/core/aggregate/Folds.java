package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import java.util.List;

/** The built-in folds. */
final class Folds {
    private static final Node ZERO = Node.ofDouble(DType.F64, 0);
    private static final Node ONE = Node.ofDouble(DType.F64, 1);
    private static final Node NAN = Node.ofDouble(DType.F64, Double.NaN);

    private Folds() {}

    private static Node integer(long value) {
        return Node.ofLong(DType.I64, value);
    }

    private static Node isNumber(Node x) {
        return x.eq(x);
    }

    record Count(Encoding encoding) implements Fold {
        @Override
        public List<Node> empty() {
            return List.of(integer(0));
        }

        @Override
        public List<Node> of(Node value, Node order) {
            return List.of(encoding.unlessMissing(value, integer(1), integer(0)));
        }

        @Override
        public List<Node> merge(List<Node> earlier, List<Node> later) {
            return List.of(earlier.getFirst().add(later.getFirst()));
        }
    }

    /** A sum, what rounding has taken from it, and a count. */
    record FloatSum() implements Fold {
        @Override
        public List<Node> empty() {
            return List.of(ZERO, ZERO, ZERO);
        }

        @Override
        public List<Node> of(Node value, Node order) {
            Node x = value.cast(DType.F64);
            return List.of(isNumber(x).select(x, ZERO), ZERO, isNumber(x).select(ONE, ZERO));
        }

        @Override
        public List<Node> merge(List<Node> earlier, List<Node> later) {
            Node sum = earlier.get(0).add(later.get(0));
            Node taken = sum.sub(earlier.get(0));
            Node lost = earlier.get(0).sub(sum.sub(taken)).add(later.get(0).sub(taken));
            return List.of(
                    sum,
                    earlier.get(1).add(later.get(1).add(lost)),
                    earlier.get(2).add(later.get(2)));
        }

        /** What was lost is NaN just where the sum is not finite. */
        static Node sum(List<Node> state) {
            return state.get(0).add(isNumber(state.get(1)).select(state.get(1), ZERO));
        }

        static Node mean(List<Node> state) {
            return sum(state).div(state.get(2));
        }
    }

    /** A sum that wraps, and how many times 2^64 it is short by. So only the total can overflow, whatever the order. */
    record IntegerSum() implements Fold {
        @Override
        public List<Node> empty() {
            return List.of(integer(0), integer(0));
        }

        @Override
        public List<Node> of(Node value, Node order) {
            return List.of(value.cast(DType.I64), integer(0));
        }

        @Override
        public List<Node> merge(List<Node> earlier, List<Node> later) {
            Node sum = earlier.get(0).add(later.get(0));
            Node wraps = earlier.get(0).apply(Fn.XOR, sum).and(later.get(0).apply(Fn.XOR, sum));
            Node turn = sign(wraps).and(sign(later.get(0)).or(integer(1)));
            return List.of(sum, earlier.get(1).add(later.get(1)).add(turn));
        }

        private static Node sign(Node x) {
            return x.apply(Fn.SHIFT_RIGHT, integer(Long.SIZE - 1));
        }
    }

    /**
     * A count, a first value, the mean's distance from it and the sum of squared deviations, after Welford and Chan. The
     * mean is kept as a distance so that a large one costs no precision.
     */
    record Moments() implements Fold {
        @Override
        public List<Node> empty() {
            return List.of(ZERO, ZERO, ZERO, ZERO);
        }

        /** An infinity less itself is NaN, as its variance must be. */
        @Override
        public List<Node> of(Node value, Node order) {
            Node x = value.cast(DType.F64);
            Node origin = isNumber(x).select(x, ZERO);
            return List.of(isNumber(x).select(ONE, ZERO), origin, ZERO, origin.sub(origin));
        }

        @Override
        public List<Node> merge(List<Node> earlier, List<Node> later) {
            Node before = earlier.get(0);
            Node count = before.add(later.get(0));
            Node origin = before.eq(ZERO).select(later.get(1), earlier.get(1));
            Node distance = later.get(0)
                    .eq(ZERO)
                    .select(ZERO, later.get(1).sub(origin).add(later.get(2)).sub(earlier.get(2)));
            Node shift = distance.mul(later.get(0).div(count.atLeast(ONE)));
            return List.of(
                    count,
                    origin,
                    earlier.get(2).add(shift),
                    earlier.get(3).add(later.get(3)).add(distance.mul(before).mul(shift)));
        }

        static Node variance(List<Node> state, double lostDegrees) {
            Node degrees = state.get(0).sub(ONE.like(lostDegrees));
            return degrees.gt(ZERO).select(state.get(3).div(degrees), NAN);
        }
    }

    /** The greatest of some integers that sort as the values do, or the other way round for the least. */
    record Extreme(Encoding encoding, boolean isLeast) implements Fold {
        private static final Node NONE = integer(Long.MIN_VALUE);

        @Override
        public List<Node> empty() {
            return List.of(NONE);
        }

        @Override
        public List<Node> of(Node value, Node order) {
            return List.of(encoding.unlessMissing(value, turned(encoding.sortable(encoding.word(value))), NONE));
        }

        @Override
        public List<Node> merge(List<Node> earlier, List<Node> later) {
            return List.of(earlier.getFirst().apply(Fn.MAX, later.getFirst()));
        }

        Node word(List<Node> state) {
            Node word = encoding.sortable(turned(state.getFirst()));
            return encoding == Encoding.INTEGER
                    ? word
                    : state.getFirst().eq(NONE).select(encoding.missingWord(), word);
        }

        private Node turned(Node key) {
            return isLeast ? key.not() : key;
        }
    }

    /** The first or last value, and its order. The order of no value loses to any other. */
    record Edge(Encoding encoding, boolean isLast) implements Fold {
        @Override
        public List<Node> empty() {
            return List.of(encoding.missingWord(), integer(isLast ? Long.MIN_VALUE : Long.MAX_VALUE));
        }

        @Override
        public List<Node> of(Node value, Node order) {
            return List.of(encoding.word(value), encoding.unlessMissing(value, order, empty().get(1)));
        }

        @Override
        public List<Node> merge(List<Node> earlier, List<Node> later) {
            Node wins = isLast ? earlier.get(1).le(later.get(1)) : later.get(1).lt(earlier.get(1));
            return List.of(wins.select(later.get(0), earlier.get(0)), wins.select(later.get(1), earlier.get(1)));
        }
    }

    /**
     * An exponentially weighted mean, and whether it has started, which it does at the first value. It runs over all of a
     * key's rows, so what is merged in is always a single value.
     */
    record Smoothed(double alpha) implements Fold {
        @Override
        public List<Node> empty() {
            return List.of(NAN, ZERO);
        }

        @Override
        public List<Node> of(Node value, Node order) {
            return List.of(value.cast(DType.F64), ONE);
        }

        @Override
        public List<Node> merge(List<Node> earlier, List<Node> later) {
            Node x = later.getFirst();
            Node mean = earlier.getFirst();
            Node next = alpha == 1
                    ? x
                    : earlier.get(1).eq(ZERO).select(x, mean.mul(1 - alpha).add(x.mul(alpha)));
            return List.of(isNumber(x).select(next, mean), isNumber(x).select(ONE, earlier.get(1)));
        }
    }

    /** The last value, the one before it, and a count. As with {@link Smoothed}, what is merged in is a single value. */
    record Previous(Encoding encoding) implements Fold {
        @Override
        public List<Node> empty() {
            return List.of(encoding.missingWord(), encoding.missingWord(), integer(0));
        }

        @Override
        public List<Node> of(Node value, Node order) {
            return List.of(encoding.word(value), encoding.missingWord(), integer(1));
        }

        @Override
        public List<Node> merge(List<Node> earlier, List<Node> later) {
            return List.of(later.get(0), earlier.get(0), earlier.get(2).add(later.get(2)));
        }

        static Node isFound(List<Node> state) {
            return state.get(2).gt(integer(1));
        }
    }
}
