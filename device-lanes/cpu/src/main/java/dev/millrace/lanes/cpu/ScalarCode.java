package dev.millrace.lanes.cpu;

import static java.lang.constant.ConstantDescs.CD_float;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_short;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.ir.Arithmetic;
import dev.millrace.engine.ir.Fn;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.ValueLayout;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Values as Java's primitives, with a bool as 0 or 1. */
final class ScalarCode extends Code {
    ScalarCode(CodeBuilder out, List<Object> objects) {
        super(out, objects);
    }

    static TypeKind kind(DType type) {
        return switch (Simd.register(type)) {
            case I32 -> TypeKind.INT;
            case I64 -> TypeKind.LONG;
            case F32 -> TypeKind.FLOAT;
            default -> TypeKind.DOUBLE;
        };
    }

    private static TypeKind storedKind(DType type) {
        return type.bytes() == 1 ? TypeKind.BYTE : type.bytes() == 2 ? TypeKind.SHORT : kind(type);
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
        ClassDesc layout = pushPlace(type, address);
        out.invokeinterface(SEGMENT, "get", MethodTypeDesc.of(storedKind(type).upperBound(), layout, CD_long));
        if (type == DType.U8) {
            out.loadConstant(0xff).iand();
        } else if (type == DType.F16) {
            fromHalf();
        }
        return result(type);
    }

    @Override
    void store(Value value, DType type, Address address) {
        ClassDesc layout = pushPlace(type, address);
        push(value);
        if (type == DType.F16) {
            toHalf();
        } else if (type.bytes() < Integer.BYTES) {
            out.conversion(TypeKind.INT, storedKind(type));
        }
        out.invokeinterface(
                SEGMENT,
                "set",
                MethodTypeDesc.of(CD_void, layout, CD_long, storedKind(type).upperBound()));
    }

    private ClassDesc pushPlace(DType type, Address address) {
        String name = storedKind(type).name();
        ClassDesc layout = describe(ValueLayout.class)
                .nested("Of" + name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT));
        pushMemory();
        out.getstatic(describe(ValueLayout.class), "JAVA_" + name + (type.bytes() == 1 ? "" : "_UNALIGNED"), layout);
        push(address);
        return layout;
    }

    private void toHalf() {
        out.invokestatic(describe(Float.class), "floatToFloat16", MethodTypeDesc.of(CD_short, CD_float));
    }

    private void fromHalf() {
        out.invokestatic(describe(Float.class), "float16ToFloat", MethodTypeDesc.of(CD_float, CD_short));
    }

    @Override
    Value convert(Value value, DType from, DType to) {
        push(value);
        out.conversion(kind(from), kind(to));
        if (to == DType.F16) {
            toHalf();
            fromHalf();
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
            case SELECT -> {
                push(operands[0]);
                yield choose(Opcode.IFNE, () -> push(operands[1]), () -> push(operands[2]), type);
            }
            case NOT -> apply(Fn.XOR, type, operands[0], constant(Simd.register(type), type == DType.BOOL ? 1 : -1));
            case BITCAST -> bitcast(operands[0]);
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

    private Value instruction(String mnemonic, DType type, Value... operands) {
        Stream.of(operands).forEach(this::push);
        out.with(java.lang.classfile.instruction.OperatorInstruction.of(
                Opcode.valueOf(kind(type).name().charAt(0) + mnemonic)));
        return result(type);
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

    private Value bitcast(Value value) {
        push(value);
        return switch (value.type()) {
            case F32 -> reinterpret(Float.class, "floatToRawIntBits", value.type(), DType.I32);
            case I32 -> reinterpret(Float.class, "intBitsToFloat", value.type(), DType.F32);
            case F64 -> reinterpret(Double.class, "doubleToRawLongBits", value.type(), DType.I64);
            default -> reinterpret(Double.class, "longBitsToDouble", value.type(), DType.F64);
        };
    }

    private Value reinterpret(Class<?> owner, String method, DType from, DType to) {
        out.invokestatic(
                describe(owner),
                method,
                MethodTypeDesc.of(kind(to).upperBound(), kind(from).upperBound()));
        return result(to);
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
        return choose(
                Opcode.valueOf((kind(type) == TypeKind.INT ? "IF_ICMP" : "IF") + fn),
                out::iconst_1,
                out::iconst_0,
                DType.BOOL);
    }

    private Value choose(Opcode test, Runnable ifSo, Runnable ifNot, DType type) {
        Label taken = out.newLabel();
        Label end = out.newLabel();
        out.branch(test, taken);
        ifNot.run();
        out.goto_(end).labelBinding(taken);
        ifSo.run();
        out.labelBinding(end);
        return result(type);
    }
}
