package dev.millrace.scheduler;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.ir.Program;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A device-neutral estimate of the work in a program, for one row. */
record Cost(Map<Kind, Double> amounts, long operations) {
    /** The kinds of work whose rates differ, each with a small program that does little else. */
    enum Kind {
        STREAM("bytes read", "x + 1"),
        ARITHMETIC(
                "arithmetic",
                "sum(((((x * x + x) * x + 2) * x + 3) * x + 4) * (x - 5) + abs(x) * (x + 6) - (x - 7) * (x + 8))"),
        TRANSCENDENTAL("exp, log, tanh", "sum(tanh(x) + exp(x) + log(abs(x)))"),
        LIBRARY("f64 exp, log, pow", "sum(exp(f64(x)) + log(f64(abs(x))) + tanh(f64(x)))"),
        SCALAR("irregular", "argmax(cumsum(x[i32(x * 60)]))"),
        DIVISION("integer divisions", "sum(i64(x * 60) // 7 + i64(x * 90) % 11)"),
        REDUCTION("reduced lines", "max(reshape(x, [16, 16]), axis=-1) + sum(reshape(x, [16, 16]), axis=-1)"),
        PRODUCT("multiply-adds", "x @ weights"),
        TRANSFORM("FFT steps", "power_spectrum(x)");

        final String title;
        final String probe;

        Kind(String title, String probe) {
            this.title = title;
            this.probe = probe;
        }

        /** Whether a CPU does it with vector instructions. */
        boolean isVectorised() {
            return this != LIBRARY && this != DIVISION && this != SCALAR;
        }
    }

    private static final Set<Fn> TRANSCENDENTAL = EnumSet.of(Fn.EXP, Fn.LOG, Fn.LOG1P, Fn.SIN, Fn.COS, Fn.TANH, Fn.ERF);
    private static final Set<Fn> WITHOUT_POLYNOMIAL = EnumSet.of(Fn.POW, Fn.ATAN2);
    private static final Set<Fn> SLOWEST = EnumSet.of(Fn.POW, Fn.ATAN2, Fn.SIN, Fn.COS);
    private static final Set<Fn> DIVISIONS = EnumSet.of(Fn.FLOOR_DIV, Fn.MOD);
    private static final int OPERATIONS_PER_TRANSCENDENTAL = 16;

    /** A written line is first fetched, and later written back or handed to another core. */
    private static final double READS_PER_WRITE = 1.5;

    /** A batch of scalars is small enough to stay in the cache. */
    private static final double CACHED_SHARE = 0.55;

    /** A vector holds at least this many 32-bit elements on today's processors, and a line of under half as many gets none. */
    private static final int LANES = 8;

    /** What an element costs outside a vector, against one within. */
    private static final int UNVECTORISED = 16;

    static Cost of(Program program) {
        Map<Kind, Double> amounts = new EnumMap<>(Kind.class);
        long operations = 0;
        for (Node node : program.nodes()) {
            Kind kind = kind(node);
            long count = count(node);
            amounts.merge(kind, weight(node, kind) * count, Double::sum);
            operations += switch (kind) {
                case STREAM -> 0;
                case TRANSCENDENTAL, LIBRARY -> OPERATIONS_PER_TRANSCENDENTAL * count;
                default -> count;
            };
            if (node.op() instanceof Op.Reduce reduce
                    && reduce.to() == node.source(0).shape().rank()
                    && node.source(0).shape().dim(-1) >= LANES / 2) {
                amounts.merge(Kind.REDUCTION, (double) node.type().size(), Double::sum);
            } else if (isShuffled(node)) {
                amounts.merge(
                        Kind.ARITHMETIC, (double) UNVECTORISED * node.type().size(), Double::sum);
            }
        }
        program.outputs()
                .forEach(output -> amounts.merge(
                        Kind.STREAM,
                        READS_PER_WRITE
                                * weight(output, Kind.STREAM)
                                * output.type().bytes(),
                        Double::sum));
        return new Cost(amounts, operations);
    }

    /** How much dearer a node's pieces of work are than those of its kind's probe. */
    private static double weight(Node node, Kind kind) {
        boolean wide = Stream.concat(Stream.of(node), node.sources().stream())
                .anyMatch(part -> part.element().bytes() == Long.BYTES);
        return switch (kind) {
            case STREAM -> node.type().size() == 1 ? CACHED_SHARE : 1;
            case DIVISION, REDUCTION -> 1;
            case LIBRARY -> node.op() instanceof Op.Elementwise(Fn fn) && SLOWEST.contains(fn) ? 2 : 1;
            case SCALAR ->
                switch (node.op()) {
                    case Op.SelectK _ -> 3 * bitLength(node.shape().dim(-1));
                    case Op.Scan _ -> 2;
                    default -> 1;
                };
            case TRANSFORM -> wide ? 2 : 1;
            case ARITHMETIC, TRANSCENDENTAL, PRODUCT -> {
                int line = lineLength(node);
                if (line < LANES / 2) {
                    yield UNVECTORISED;
                }
                yield wide || line < LANES ? 2 : 1;
            }
        };
    }

    /** The elements that lie side by side for a vector. Scalars fill their vectors across rows, which a product cannot. */
    private static int lineLength(Node node) {
        if (node.op() instanceof Op.MatMul product) {
            return product.n();
        }
        Shape domain = (node.op() instanceof Op.Reduce ? node.source(0) : node).shape();
        return domain.size() == 1 || domain.dim(-1) == 1 ? LANES : domain.dim(-1);
    }

    /** Whether it is a view, such as a transposition, whose lines lie scattered in memory. */
    private static boolean isShuffled(Node node) {
        return node.op() instanceof Op.View view
                && !node.isConstant()
                && node.type().size() > 1
                && node.shape().dim(-1) > 1
                && Math.abs(view.strides().getLast()) > 2;
    }

    private static int bitLength(int value) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(value);
    }

    double amount(Kind kind) {
        return amounts.getOrDefault(kind, 0.0);
    }

    private static Kind kind(Node node) {
        return switch (node.op()) {
            case Op.Input _, Op.Constant _, Op.View _ -> Kind.STREAM;
            case Op.Elementwise(Fn fn)
            when TRANSCENDENTAL.contains(fn) -> node.element() == DType.F64 ? Kind.LIBRARY : Kind.TRANSCENDENTAL;
            case Op.Elementwise(Fn fn) when WITHOUT_POLYNOMIAL.contains(fn) -> Kind.LIBRARY;
            case Op.Elementwise(Fn fn)
            when DIVISIONS.contains(fn) -> node.element().isFloat() ? Kind.LIBRARY : Kind.DIVISION;
            case Op.Elementwise _, Op.Concat _, Op.Reduce _ -> Kind.ARITHMETIC;
            case Op.Gather _, Op.Scan _, Op.SelectK _ -> Kind.SCALAR;
            case Op.MatMul _ -> Kind.PRODUCT;
            case Op.Fft _ -> Kind.TRANSFORM;
        };
    }

    private static long count(Node node) {
        long size = node.type().size();
        return switch (node.op()) {
            case Op.Input _ -> node.type().bytes();
            case Op.Constant _, Op.View _ -> 0;
            case Op.Elementwise _, Op.Concat _, Op.Gather _, Op.Scan _ -> size;
            case Op.Reduce _, Op.SelectK _ -> node.source(0).type().size();
            case Op.MatMul product -> size * product.k();
            case Op.Fft _ ->
                3L
                        * node.source(0).type().size()
                        * bitLength(node.source(0).shape().dim(-1));
        };
    }
}
