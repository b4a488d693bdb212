package dev.millrace.engine.expr;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;

/** Arithmetic on timestamps, in which "no time" spreads as NaN does. */
final class TimeFunctions {
    private TimeFunctions() {}

    static Node isMissing(Node time) {
        return time.cast(DType.I64).eq(Node.ofLong(DType.I64, Timestamps.MISSING));
    }

    static Node orMissing(Node missing, Node time) {
        return missing.select(Node.ofLong(DType.TIMESTAMP, Timestamps.MISSING), time.cast(DType.TIMESTAMP));
    }

    /** Two timestamps give the seconds between them; a timestamp and seconds give a timestamp. */
    static Node addOrSubtract(boolean subtract, Value x, Value y, Checked checked) {
        if (subtract && !x.element().isNumeric() && !y.element().isNumeric()) {
            return secondsBetween(Promotion.convert(y, DType.TIMESTAMP), Promotion.convert(x, DType.TIMESTAMP));
        }
        Value time = x.element() == DType.TIMESTAMP ? x : y;
        Value seconds = x.element() == DType.TIMESTAMP ? y : x;
        if (!seconds.element().isNumeric() || (subtract && x.element().isNumeric())) {
            throw new PipelineException(
                    "a timestamp can be moved by a number of seconds, or subtracted from another timestamp");
        }
        Node missing = isMissing(time.node());
        Node nanos;
        if (seconds.element().isFloat()) {
            Node exact = seconds.node().cast(DType.F64).mul(1e9).apply(Fn.RINT);
            missing = missing.or(exact.ne(exact));
            nanos = checked.cast(missing.select(exact.like(0), exact), DType.I64, Fault.OVERFLOW);
        } else {
            nanos = checked.mul(seconds.node().cast(DType.I64), Node.ofLong(DType.I64, Timestamps.NANOS_PER_SECOND));
        }
        Node start = missing.select(nanos.like(0), time.node().cast(DType.I64));
        return orMissing(missing, subtract ? checked.sub(start, nanos) : checked.add(start, nanos));
    }

    private static Node secondsBetween(Node from, Node to) {
        Node start = from.cast(DType.I64);
        Node end = to.cast(DType.I64);
        Node exact = end.sub(start);
        Node nanos = Checked.wraps(end, start, exact)
                .select(end.cast(DType.F64).sub(start.cast(DType.F64)), exact.cast(DType.F64));
        return isMissing(from).or(isMissing(to)).select(nanos.like(Double.NaN), nanos.div(nanos.like(1e9)));
    }

    static Node cast(Value x, DType to, Checked checked) {
        if (to == DType.TIMESTAMP) {
            if (x.element().isFloat()) {
                Node missing = LogicFunctions.isMissing(x.node());
                return orMissing(
                        missing, checked.cast(missing.select(x.node().like(0), x.node()), DType.I64, Fault.CAST));
            }
            return Promotion.convert(x, to);
        }
        if (to != DType.I64) {
            throw new PipelineException(
                    "a timestamp casts only to i64, as nanoseconds; subtract two timestamps to get seconds");
        }
        checked.faults().add(Fault.CAST, isMissing(x.node()));
        return x.node().cast(to);
    }
}
