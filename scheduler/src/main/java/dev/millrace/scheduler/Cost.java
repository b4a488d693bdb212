package dev.millrace.scheduler;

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
        PRODUCT("multiply-adds", "x @ weights"),
        TRANSFORM("FFT steps", "power_spectrum(x)"),
        SCALAR("irregular", "argmax(cumsum(x[i32(x * 60)]))");

        final String title;
        final String probe;

        Kind(String title, String probe) {
            this.title = title;
            this.probe = probe;
        }
    }

    private static final Set<Fn> TRANSCENDENTAL =
            EnumSet.of(Fn.EXP, Fn.LOG, Fn.LOG1P, Fn.SIN, Fn.COS, Fn.TANH, Fn.ERF, Fn.POW, Fn.ATAN2);
    private static final Set<Fn> DIVISIONS = EnumSet.of(Fn.FLOOR_DIV, Fn.MOD);
    private static final int OPERATIONS_PER_TRANSCENDENTAL = 16;

    /** A written line is first fetched, and later written back or handed to another core. */
    private static final double READS_PER_WRITE = 3;

    /** Amounts are counted on 32-bit elements, so work on 64 bits counts twice. */
    static Cost of(Program program) {
        Map<Kind, Double> amounts = new EnumMap<>(Kind.class);
        long operations = 0;
        for (Node node : program.nodes()) {
            Kind kind = kind(node);
            long count = count(node);
            boolean wide = kind != Kind.STREAM
                    && kind != Kind.SCALAR
                    && Stream.concat(Stream.of(node), node.sources().stream())
                            .anyMatch(part -> part.element().bytes() == Long.BYTES);
            amounts.merge(kind, wide ? 2.0 * count : count, Double::sum);
            operations += kind == Kind.STREAM
                    ? 0
                    : kind == Kind.TRANSCENDENTAL ? OPERATIONS_PER_TRANSCENDENTAL * count : count;
        }
        program.outputs()
                .forEach(output -> amounts.merge(
                        Kind.STREAM, READS_PER_WRITE * output.type().bytes(), Double::sum));
        return new Cost(amounts, operations);
    }

    double amount(Kind kind) {
        return amounts.getOrDefault(kind, 0.0);
    }

    private static Kind kind(Node node) {
        return switch (node.op()) {
            case Op.Input _, Op.Constant _, Op.View _ -> Kind.STREAM;
            case Op.Elementwise(Fn fn) when TRANSCENDENTAL.contains(fn) -> Kind.TRANSCENDENTAL;
            case Op.Elementwise(Fn fn) when DIVISIONS.contains(fn) -> Kind.SCALAR;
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
                        * (Integer.SIZE
                                - Integer.numberOfLeadingZeros(
                                        node.source(0).shape().dim(-1)));
        };
    }
}
