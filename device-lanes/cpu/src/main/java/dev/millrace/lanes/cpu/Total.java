package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.ir.Fn;
import java.lang.classfile.TypeKind;

/**
 * A running reduction over the innermost loops. Element {@code i} joins partial total {@code i % lanes}, elements past
 * the last whole vector have a total of their own, and the partial totals are folded by halves. Scalar code keeps to
 * the same order, so that a float sum does not change when vector code takes over.
 */
final class Total {
    private final Code code;
    private final ScalarCode scalar;
    private final Fn fn;
    private final DType type;
    private final int lanes;
    private final Code.Value rest;
    private final Code.Value partial;

    /** The variable of the array in which scalar code keeps its partial totals, or -1. */
    private final int stripes;

    /** Reserves the total's variables; call it before any loop. */
    Total(Code code, Fn fn, DType type, int lanes) {
        this.code = code;
        this.fn = fn;
        this.type = type;
        this.lanes = lanes;
        scalar = code.scalar();
        rest = scalar.constant(identity(fn, type));
        partial = code.constant(identity(fn, type));
        boolean striped = code.lanes() < lanes && fn == Fn.ADD && type.isFloat();
        if (striped) {
            code.out.loadConstant(lanes).newarray(ScalarCode.kind(type));
        }
        stripes = striped ? code.keep(TypeKind.REFERENCE) : -1;
    }

    /** The value that changes nothing when it is folded in. */
    static Tensor identity(Fn fn, DType type) {
        return Tensor.ofDoubles(
                Type.of(type),
                _ -> fn == Fn.ADD ? 0 : fn == Fn.MIN ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY);
    }

    void reset() {
        scalar.assign(rest, scalar.constant(identity(fn, type)));
        code.assign(partial, code.constant(identity(fn, type)));
        for (int lane = 0; stripes >= 0 && lane < lanes; lane++) {
            setStripe(code.integer(lane), rest);
        }
    }

    /** Folds in the value at an index among the whole vectors. */
    void add(Code.Value value, int index) {
        if (stripes < 0) {
            code.assign(partial, code.apply(fn, type, partial, value));
        } else {
            code.out.iload(index).loadConstant(lanes - 1).iand();
            int lane = code.keep(TypeKind.INT);
            setStripe(lane, scalar.apply(fn, type, stripe(lane), value));
        }
    }

    void addRest(Code.Value value) {
        scalar.assign(rest, scalar.apply(fn, type, rest, value));
    }

    Code.Value finish() {
        Code.Value folded = stripes >= 0
                ? foldStripes(0, 1)
                : code instanceof VectorCode vector ? vector.fold(fn, partial) : partial;
        return scalar.apply(fn, type, folded, rest);
    }

    private Code.Value foldStripes(int first, int step) {
        return step == lanes
                ? stripe(code.integer(first))
                : scalar.apply(fn, type, foldStripes(first, 2 * step), foldStripes(first + step, 2 * step));
    }

    private Code.Value stripe(int lane) {
        code.out.aload(stripes).iload(lane).arrayLoad(ScalarCode.kind(type));
        return scalar.result(type);
    }

    private void setStripe(int lane, Code.Value value) {
        code.out.aload(stripes).iload(lane);
        scalar.push(value);
        code.out.arrayStore(ScalarCode.kind(type));
    }
}
