package dev.millrace.lanes.cpu;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.ir.Fn;
import dev.millrace.engine.ir.Node;
import dev.millrace.engine.ir.Op;
import dev.millrace.engine.memory.Unchecked;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes the body of a {@link Routine}: loops and pointers here, and values in a subclass for scalars or for vectors.
 * Every value has a local variable of its own.
 */
abstract sealed class Code permits ScalarCode, VectorCode {
    /** A local variable. For a mask, {@code type} is that of the vectors which it fits. */
    record Value(int local, DType type, boolean isMask) {}

    /** A constant number of bytes past the address in a local variable. */
    record Address(int pointer, long offset) {
        Address plus(long bytes) {
            return new Address(pointer, offset + bytes);
        }
    }

    static final ClassDesc SEGMENT = describe(MemorySegment.class);
    static final ClassDesc MATH = describe(Math.class);

    /** Changes no real address, and proves to the JIT compiler that one is within {@link Unchecked#MEMORY}. */
    private static final long ADDRESS_MASK = (1L << 60) - 1;

    final CodeBuilder out;

    /** The objects that the code refers to as constants. */
    private final List<Object> objects;

    /** The innermost {@link #sumLoop} that hides its count. */
    private @Nullable Label sumEnd;

    private int sumCounter;
    private int fences;

    Code(CodeBuilder out, List<Object> objects) {
        this.out = out;
        this.objects = objects;
    }

    static Routine generate(Blueprint blueprint, int lanes) {
        List<Object> objects = new ArrayList<>();
        ClassDesc name = ClassDesc.of(Code.class.getPackageName(), lanes == 1 ? "ScalarRoutine" : "VectorRoutine");
        byte[] bytes = ClassFile.of()
                .build(
                        name,
                        type -> type.withInterfaceSymbols(describe(Routine.class))
                                .withMethodBody(
                                        ConstantDescs.INIT_NAME,
                                        ConstantDescs.MTD_void,
                                        ClassFile.ACC_PUBLIC,
                                        out -> out.aload(0)
                                                .invokespecial(
                                                        CD_Object, ConstantDescs.INIT_NAME, ConstantDescs.MTD_void)
                                                .return_())
                                .withMethodBody(
                                        "run",
                                        MethodTypeDesc.of(CD_void, CD_long.arrayType(), CD_int.arrayType()),
                                        ClassFile.ACC_PUBLIC,
                                        out -> {
                                            blueprint.emit(
                                                    lanes == 1
                                                            ? new ScalarCode(out, objects, Map.of())
                                                            : VectorCode.create(out, objects, lanes));
                                            out.return_();
                                        }));
        try {
            return (Routine) MethodHandles.lookup()
                    .defineHiddenClassWithClassData(bytes, objects, true)
                    .lookupClass()
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("a generated kernel does not load:\n" + blueprint.listing(), e);
        }
    }

    static ClassDesc describe(Class<?> type) {
        return type.describeConstable().orElseThrow();
    }

    abstract int lanes();

    /** A scalar in every lane. */
    abstract Value constant(Tensor scalar);

    /** Loads elements that lie {@code stride} elements apart. */
    abstract Value load(DType type, Address address, long stride);

    abstract void store(Value value, DType type, Address address);

    /** Any function but a cast, on operands of the given type. */
    abstract Value apply(Fn fn, DType type, Value... operands);

    /** Converts between the types of registers. */
    abstract Value convert(Value value, DType from, DType to);

    /** Overwrites a variable, as a loop does with its running totals. */
    abstract void assign(Value variable, Value value);

    /** Scalar code in the same method. */
    abstract ScalarCode scalar();

    Value constant(DType type, double value) {
        return constant(Tensor.ofDoubles(Type.of(type), _ -> value));
    }

    /** Computes an element-wise node from the values of its sources. */
    Value compute(Node node, Value... sources) {
        Fn fn = ((Op.Elementwise) node.op()).fn();
        DType type = node.sources().getLast().element();
        return fn == Fn.CAST ? cast(sources[0], type, node.element()) : apply(fn, type, sources);
    }

    private Value cast(Value value, DType from, DType to) {
        DType wide = Simd.register(to);
        if (from == DType.BOOL) {
            return apply(Fn.SELECT, wide, value, constant(wide, 1), constant(wide, 0));
        }
        Value converted = convert(value, Simd.register(from), to == DType.F16 ? to : wide);
        if (to == DType.U8) {
            return apply(Fn.AND, wide, converted, constant(wide, 0xff));
        }
        if (to == DType.I8 || to == DType.I16) {
            Value spare = constant(wide, Integer.SIZE - Byte.SIZE * to.bytes());
            return apply(Fn.SHIFT_RIGHT, wide, apply(Fn.SHIFT_LEFT, wide, converted, spare), spare);
        }
        return converted;
    }

    int pointerArgument(int index) {
        out.aload(1).loadConstant(index).laload();
        return keep(TypeKind.LONG);
    }

    int lengthArgument(int index) {
        out.aload(2).loadConstant(index).iaload();
        return keep(TypeKind.INT);
    }

    /** The length that lies a variable's value past an index. */
    int lengthArgument(int index, int variable) {
        out.aload(2).loadConstant(index).iload(variable).iadd().iaload();
        return keep(TypeKind.INT);
    }

    int integer(int value) {
        out.loadConstant(value);
        return keep(TypeKind.INT);
    }

    /** The pointer {@code index * strideBytes} further on. */
    int advance(int pointer, int index, long strideBytes) {
        if (strideBytes == 0) {
            return pointer;
        }
        out.lload(pointer)
                .iload(index)
                .i2l()
                .loadConstant(strideBytes)
                .lmul()
                .ladd()
                .loadConstant(ADDRESS_MASK)
                .land();
        return keep(TypeKind.LONG);
    }

    /** The integer {@code start + index * step}. */
    int count(int start, int index, int step) {
        out.iload(start).iload(index).loadConstant(step).imul().iadd();
        return keep(TypeKind.INT);
    }

    int multiply(int first, int second) {
        out.iload(first).iload(second).imul();
        return keep(TypeKind.INT);
    }

    int shift(int pointer, long bytes) {
        push(new Address(pointer, bytes));
        return keep(TypeKind.LONG);
    }

    /** {@code min(index + ahead, length - width)}: a last, partial step moves back and repeats some of the work. */
    int clamp(int index, int ahead, int length, int width) {
        out.iload(index)
                .loadConstant(ahead)
                .iadd()
                .iload(length)
                .loadConstant(width)
                .isub()
                .invokestatic(MATH, "min", MethodTypeDesc.of(CD_int, CD_int, CD_int));
        return keep(TypeKind.INT);
    }

    /** Repeats the body, which gets the variable of the index, from one variable's value up to another's. */
    void loop(int from, int to, int step, IntConsumer body) {
        out.iload(from);
        int index = keep(TypeKind.INT);
        Label top = out.newBoundLabel();
        Label end = out.newLabel();
        out.iload(index).iload(to).if_icmpge(end);
        body.accept(index);
        out.iinc(index, step).goto_(top).labelBinding(end);
    }

    /**
     * The loop from zero over the terms of a product. The JIT compiler would unroll it and load several turns' operands
     * at once, which with few registers pushes the totals out to memory. There, a mask hides that the loop counts.
     */
    void sumLoop(int to, IntConsumer body) {
        if (!Simd.HAS_FEW_REGISTERS) {
            loop(integer(0), to, 1, body);
            return;
        }
        int next = integer(0);
        Label top = out.newBoundLabel();
        Label end = out.newLabel();
        sumCounter = next;
        sumEnd = end;
        out.iload(next)
                .iload(to)
                .if_icmpge(end)
                .iload(next)
                .loadConstant(Integer.MAX_VALUE)
                .iand();
        int index = keep(TypeKind.INT);
        body.accept(index);
        out.iload(index).iconst_1().iadd().istore(next).goto_(top).labelBinding(end);
    }

    /** As {@link #advance}, for the index of a {@link #sumLoop}. Where that is masked, a pointer that goes forward need not be. */
    int stride(int pointer, int index, long strideBytes) {
        if (strideBytes <= 0 || !Simd.HAS_FEW_REGISTERS) {
            return advance(pointer, index, strideBytes);
        }
        out.lload(pointer).iload(index).i2l().loadConstant(strideBytes).lmul().ladd();
        return keep(TypeKind.LONG);
    }

    /**
     * Follows each line of a tile in a {@link #sumLoop}. With few registers, it keeps the JIT compiler from loading more
     * factors at once than the tile leaves room for. It is a way out of the loop that is never taken, at which all totals must
     * be up to date.
     */
    void fence(int linesDone, int lines, int vectors) {
        int spare = Math.max(1, Simd.FEW_REGISTERS - (lines + 1) * vectors);
        if (sumEnd != null && lanes() > 1 && linesDone % spare == 0 && linesDone < lines) {
            out.iload(sumCounter).loadConstant(-2 * ++fences).if_icmpeq(sumEnd);
        }
    }

    /** Moves the top of the stack to a new variable. */
    int keep(TypeKind kind) {
        int local = out.allocateLocal(kind);
        out.storeLocal(kind, local);
        return local;
    }

    void pushMemory() {
        out.getstatic(describe(Unchecked.class), "MEMORY", SEGMENT);
    }

    void push(Address address) {
        out.lload(address.pointer());
        if (address.offset() != 0) {
            out.loadConstant(address.offset()).ladd();
        }
    }

    /**
     * Puts a constant in a variable, through a branch whose arms are the same. The optimising compiler sees through
     * that. The quick one does not, and so leaves calls on the constant alone; inlining them all, it would give up on
     * the routine, which would then never reach the optimising compiler.
     */
    int disguise(Object object, ClassDesc type) {
        out.aload(1)
                .ifThenElse(
                        Opcode.IFNONNULL, arm -> pushObject(arm, object, type), arm -> pushObject(arm, object, type));
        return keep(TypeKind.REFERENCE);
    }

    void pushObject(Object object, ClassDesc type) {
        pushObject(out, object, type);
    }

    private void pushObject(CodeBuilder to, Object object, ClassDesc type) {
        if (!objects.contains(object)) {
            objects.add(object);
        }
        to.ldc(DynamicConstantDesc.ofNamed(
                ConstantDescs.BSM_CLASS_DATA_AT, ConstantDescs.DEFAULT_NAME, type, objects.indexOf(object)));
    }
}
