package dev.millrace.lanes.cpu;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import java.util.EnumSet;
import java.util.Set;
import jdk.incubator.vector.VectorShape;

/** What the processor's vector registers can do. */
final class Simd {
    /** Their width, or zero where the JVM was started without the Vector API. */
    static final int BITS = VectorModule.load() ? VectorShape.preferredShape().vectorBitSize() : 0;

    /** As AVX2 has, where AVX-512 has twice as many. */
    static final int FEW_REGISTERS = 16;

    static final boolean HAS_FEW_REGISTERS = BITS < 512;

    /** Before AVX-512 there is no instruction for those, nor for the size of a long. One would keep its whole loop scalar. */
    static final boolean LACKS_LONG_CASTS = BITS < 512;

    /** The element strides that a vector can be loaded at. */
    private static final Set<Long> LOADABLE = Set.of(0L, 1L, -1L, 2L);

    private static final Set<Fn> WITHOUT_INSTRUCTION = EnumSet.of(
            Fn.FLOOR_DIV, Fn.MOD, Fn.POW, Fn.ATAN2, Fn.EXP, Fn.LOG, Fn.LOG1P, Fn.SIN, Fn.COS, Fn.TANH, Fn.ERF, Fn.RINT);

    private Simd() {}

    static boolean computes(Node node) {
        return !(node.op() instanceof Op.Elementwise(Fn fn) && WITHOUT_INSTRUCTION.contains(fn))
                && !(LACKS_LONG_CASTS && castsBetweenLongAndFloat(node))
                && holds(node.element())
                && node.sources().stream().allMatch(source -> holds(source.element()));
    }

    private static boolean castsBetweenLongAndFloat(Node node) {
        if (!(node.op() instanceof Op.Elementwise(Fn fn) && fn == Fn.CAST)) {
            return false;
        }
        DType from = register(node.source(0).element());
        DType to = register(node.element());
        return (from == DType.I64 && to.isFloat()) || (from.isFloat() && to == DType.I64);
    }

    static boolean holds(DType type) {
        return type != DType.STRING;
    }

    static boolean loads(DType type, long stride) {
        return type.bytes() < Integer.BYTES ? stride == 0 || stride == 1 : LOADABLE.contains(stride);
    }

    /** The type that holds a value in a register. */
    static DType register(DType type) {
        return switch (type) {
            case BOOL, I8, U8, I16, I32 -> DType.I32;
            case I64, TIMESTAMP, STRING -> DType.I64;
            case F16, F32 -> DType.F32;
            case F64 -> DType.F64;
        };
    }

    /** The integer type of a float's width, or the other way round. */
    static DType twin(DType type) {
        return type == DType.F32
                ? DType.I32
                : type == DType.I32 ? DType.F32 : type == DType.F64 ? DType.I64 : DType.F64;
    }

    /** The lanes for a loop of some length over elements of these sizes; 1 where no vector fits. */
    static int lanes(int length, int widestBytes, int narrowestBytes) {
        int lanes = Math.min(BITS / Byte.SIZE / widestBytes, Integer.highestOneBit(length));
        return lanes * narrowestBytes >= Long.BYTES && lanes * widestBytes >= 16 ? lanes : 1;
    }
}
