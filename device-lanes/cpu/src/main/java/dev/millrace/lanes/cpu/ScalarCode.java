package dev.millrace.lanes.cpu;

import static java.lang.constant.ConstantDescs.CD_double;
import static java.lang.constant.ConstantDescs.CD_float;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_short;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.ir.Arithmetic;
import dev.millrace.engine.ir.Fn;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.ValueLayout;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Values as Java's primitives, with a bool as 0 or 1. */
final class ScalarCode extends Code {
    /**
     * The variables of the layouts by which memory is reached directly. That is for scalars beside vector code, which
     * leaves the JIT compiler no room to inline a helper.
     */
    private final Map<DType, Integer> layouts;

    ScalarCode(CodeBuilder out, List<Object> objects, Map<DType, Integer> layouts) {
        super(out, objects);
        this.layouts = layouts;
    }

    static ClassDesc layoutClass(DType type) {
        String name = kind(type).name();
        return describe(ValueLayout.class)
                .nested("Of" + name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT));
    }

    @Override
    ScalarCode scalar() {
        return this;
    }

    static TypeKind kind(DType type) {
        return switch (Simd.register(type)) {
            case I32 -> TypeKind.INT;
            case I64 -> TypeKind.LONG;
            case F32 -> TypeKind.FLOAT;
            default -> TypeKind.DOUBLE;
        };
    }

    @Override
    int lanes() {
        return 1;
    }

    void push(Value value) {
        out.loadLocal(kind(value.type()), value.local());
    }

    /** Takes the top of the stack as a value. */
    Value result(DType type) {
        return new Value(keep(kind(type)), Simd.register(type), false);
    }

    @Override
    Value constant(Tensor scalar) {
        DType type = scalar.type().element();
        switch (kind(type)) {
            case INT -> out.loadConstant((int) scalar.getLong(0));
            case LONG -> out.loadConstant(scalar.getLong(0));
            case FLOAT -> out.loadConstant((float) scalar.getDouble(0));
            default -> out.loadConstant(scalar.getDouble(0));
        }
        return result(type);
    }

    @Override
    Value load(DType type, Address address, long stride) {
        if (!layouts.isEmpty() && type.bytes() >= Integer.BYTES) {
            ClassDesc layout = pushPlace(type, address);
            out.invokeinterface(SEGMENT, "get", MethodTypeDesc.of(kind(type).upperBound(), layout, CD_long));
            return result(type);
        }
        TypeKind stored = stored(type);
        out.lload(address.pointer())
                .loadConstant(address.offset())
                .invokestatic(
                        describe(Raw.class),
                        stored.name().toLowerCase(Locale.ROOT) + "At",
                        MethodTypeDesc.of(stored.upperBound(), CD_long, CD_long));
        if (type == DType.F16) {
            widenHalf();
        } else if (type == DType.U8) {
            out.loadConstant(0xff).iand();
        }
        return result(type);
    }

    @Override
    void store(Value value, DType type, Address address) {
        if (!layouts.isEmpty() && type.bytes() >= Integer.BYTES) {
            ClassDesc layout = pushPlace(type, address);
            push(value);
            out.invokeinterface(
                    SEGMENT,
                    "set",
                    MethodTypeDesc.of(CD_void, layout, CD_long, kind(type).upperBound()));
            return;
        }
        out.lload(address.pointer()).loadConstant(address.offset());
        push(value);
        if (type == DType.F16) {
            narrowToHalf();
        }
        out.invokestatic(
                describe(Raw.class),
                "put",
                MethodTypeDesc.of(CD_void, CD_long, CD_long, stored(type).upperBound()));
    }

    /** The primitive that holds an element in memory. */
    private static TypeKind stored(DType type) {
        return switch (type.bytes()) {
            case Byte.BYTES -> TypeKind.BYTE;
            case Short.BYTES -> TypeKind.SHORT;
            default -> kind(type);
        };
    }

    private void narrowToHalf() {
        out.invokestatic(describe(Float.class), "floatToFloat16", MethodTypeDesc.of(CD_short, CD_float));
    }

    private void widenHalf() {
        out.invokestatic(describe(Float.class), "float16ToFloat", MethodTypeDesc.of(CD_float, CD_short));
    }

    private ClassDesc pushPlace(DType type, Address address) {
        pushMemory();
        out.aload(requireNonNull(layouts.get(Simd.register(type))));
        push(address);
        return layoutClass(type);
    }

    @Override
    Value convert(Value value, DType from, DType to) {
        push(value);
        out.conversion(kind(from), kind(to));
        if (to == DType.F16) {
            narrowToHalf();
            widenHalf();
        }
        return result(to);
    }

    @Override
    void assign(Value variable, Value value) {
        push(value);
        out.storeLocal(kind(variable.type()), variable.local());
    }

    @Override
    Value apply(Fn fn, DType type, Value... operands) {
        if (fn.isComparison()) {
            return compare(fn, type, operands[0], operands[1]);
        }
        TypeKind kind = kind(type);
        return switch (fn) {
            case SELECT -> select(type, operands[0], operands[1], operands[2]);
            case NOT -> apply(Fn.XOR, type, operands[0], constant(Simd.register(type), type == DType.BOOL ? 1 : -1));
            case BITCAST -> {
                pushBits(operands[0]);
                yield fromBits(Simd.twin(type));
            }
            case ADD, SUB, MUL, DIV, NEG, AND, OR, XOR -> instruction(fn.name(), type, operands);
            case SHIFT_LEFT, SHIFT_RIGHT ->
                instruction(
                        fn == Fn.SHIFT_LEFT ? "SHL" : "SHR", type, operands[0], convert(operands[1], type, DType.I32));
            case ABS, MIN, MAX, FMA -> call(MATH, fn.name().toLowerCase(Locale.ROOT), kind, type, operands);
            case FLOOR_DIV, MOD, POW, ERF ->
                call(
                        describe(Arithmetic.class),
                        fn == Fn.FLOOR_DIV ? "floorDiv" : fn.name().toLowerCase(Locale.ROOT),
                        type.isFloat() ? TypeKind.DOUBLE : TypeKind.LONG,
                        type,
                        operands);
            default -> call(MATH, fn.name().toLowerCase(Locale.ROOT), TypeKind.DOUBLE, type, operands);
        };
    }

    /** By masking bits, as a branch on data would be mispredicted half of the time. */
    private Value select(DType type, Value condition, Value ifSo, Value ifNot) {
        DType bits = Simd.register(type).bytes() == Integer.BYTES ? DType.I32 : DType.I64;
        pushBits(ifSo);
        pushBits(ifNot);
        operate(bits, "XOR");
        push(condition);
        out.ineg().conversion(TypeKind.INT, kind(bits));
        operate(bits, "AND");
        pushBits(ifNot);
        operate(bits, "XOR");
        return fromBits(type);
    }

    private Value instruction(String mnemonic, DType type, Value... operands) {
        Stream.of(operands).forEach(this::push);
        operate(type, mnemonic);
        return result(type);
    }

    private void operate(DType type, String mnemonic) {
        out.with(OperatorInstruction.of(Opcode.valueOf(kind(type).name().charAt(0) + mnemonic)));
    }

    /** Calls a static method that takes and gives one kind, converting to and from it. */
    private Value call(ClassDesc owner, String method, TypeKind kind, DType type, Value... operands) {
        for (Value operand : operands) {
            push(operand);
            out.conversion(kind(type), kind);
        }
        out.invokestatic(
                owner,
                method,
                MethodTypeDesc.of(kind.upperBound(), Collections.nCopies(operands.length, kind.upperBound())));
        out.conversion(kind, kind(type));
        return result(type);
    }

    private void pushBits(Value value) {
        push(value);
        if (value.type() == DType.F32) {
            out.invokestatic(describe(Float.class), "floatToRawIntBits", MethodTypeDesc.of(CD_int, CD_float));
        } else if (value.type() == DType.F64) {
            out.invokestatic(describe(Double.class), "doubleToRawLongBits", MethodTypeDesc.of(CD_long, CD_double));
        }
    }

    private Value fromBits(DType type) {
        if (kind(type) == TypeKind.FLOAT) {
            out.invokestatic(describe(Float.class), "intBitsToFloat", MethodTypeDesc.of(CD_float, CD_int));
        } else if (kind(type) == TypeKind.DOUBLE) {
            out.invokestatic(describe(Double.class), "longBitsToDouble", MethodTypeDesc.of(CD_double, CD_long));
        }
        return result(type);
    }

    private Value compare(Fn fn, DType type, Value a, Value b) {
        push(a);
        push(b);
        if (type == DType.STRING) {
            out.invokestatic(describe(Raw.class), "compareStrings", MethodTypeDesc.of(CD_int, CD_long, CD_long));
        } else if (type == DType.F32) {
            out.fcmpg();
        } else if (type == DType.F64) {
            out.dcmpg();
        } else if (kind(type) == TypeKind.LONG) {
            out.lcmp();
        }
        Label holds = out.newLabel();
        Label end = out.newLabel();
        out.branch(Opcode.valueOf((kind(type) == TypeKind.INT ? "IF_ICMP" : "IF") + fn), holds);
        out.iconst_0().goto_(end).labelBinding(holds).iconst_1().labelBinding(end);
        return result(DType.BOOL);
    }
}
