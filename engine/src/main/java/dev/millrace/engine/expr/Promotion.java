package dev.millrace.engine.expr;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.ir.Node;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** NumPy 2's rules for the type of a result, and the wider types in which Millrace computes. */
final class Promotion {
    private Promotion() {}

    /** The type that can hold all the values. */
    static DType common(List<Value> values) {
        if (values.stream().anyMatch(value -> value.element().isNumeric())
                && values.stream().anyMatch(Promotion::isStringColumn)) {
            throw new PipelineException("cannot mix a string with a number" + Messages.ifMeantAsNumbers());
        }
        DType strong = null;
        DType weak = null;

        for (Value value : values) {
            if (value.weak()) {
                weak = weak == null ? value.element() : join(weak, value.element());
            } else {
                strong = strong == null ? value.element() : join(strong, value.element());
            }
        }
        if (strong == null || weak == null) {
            return requireNonNull(strong == null ? weak : strong);
        }
        if ((strong == DType.TIMESTAMP && weak == DType.STRING) || (strong.isFloat() && weak.isNumeric())) {
            return strong;
        }
        DType adopted = strong;
        if (strong.isInteger() && weak.isInteger()) {
            return Stream.of(adopted, DType.I32)
                    .filter(type ->
                            type.bytes() >= adopted.bytes() && values.stream().allMatch(value -> fits(value, type)))
                    .findFirst()
                    .orElse(DType.I64);
        }
        return join(strong, weak);
    }

    /** The type of {@code + - *} and their kin, which is never narrower than 32 bits. */
    static DType arithmetic(List<Value> values) {
        return widen(numeric(values));
    }

    /** The type of functions such as {@code exp}. */
    static DType floating(List<Value> values) {
        return join(numeric(values), DType.F32);
    }

    /** The type in which a type's values are compared and combined. */
    static DType widen(DType type) {
        return switch (type) {
            case BOOL, I8, U8, I16 -> DType.I32;
            case F16 -> DType.F32;
            case TIMESTAMP -> DType.I64;
            case I32, I64, F32, F64, STRING -> type;
        };
    }

    /** A value as a type that {@link #common} gave for it. */
    static Node convert(Value value, DType type) {
        if (type != DType.TIMESTAMP || value.element() != DType.STRING) {
            return value.node().cast(type);
        }
        Tensor text = value.constant();
        if (text == null) {
            throw new PipelineException(
                    "only a string in quotes can become a timestamp here; to read a column as one, give its type in the source's schema");
        }
        long nanos = Timestamps.parse(text.text(), ZoneOffset.UTC);
        if (nanos == Timestamps.MISSING) {
            throw new PipelineException(text + " is not an ISO 8601 time such as 2026-03-01T10:00:00Z");
        }
        return Node.ofLong(type, nanos);
    }

    private static DType numeric(List<Value> values) {
        for (Value value : values) {
            if (!value.element().isNumeric()) {
                throw new PipelineException("needs numbers, not a " + value.element()
                        + (isStringColumn(value) ? Messages.ifMeantAsNumbers() : ""));
            }
        }
        return common(values);
    }

    private static boolean isStringColumn(Value value) {
        return value.element() == DType.STRING && !value.weak();
    }

    private static boolean fits(Value value, DType type) {
        if (!value.weak()) {
            return true;
        }
        Tensor literal = value.constant();
        return literal != null
                && IntStream.range(0, literal.type().size()).allMatch(i -> type.holds(literal.getLong(i)));
    }

    private static DType join(DType a, DType b) {
        if (a == b) {
            return a;
        }
        if (!a.isNumeric() || !b.isNumeric()) {
            throw new PipelineException("cannot mix " + a + " with " + b);
        }
        if (a.isFloat() || b.isFloat()) {
            return switch (Math.max(floatBytes(a), floatBytes(b))) {
                case 2 -> DType.F16;
                case 4 -> DType.F32;
                default -> DType.F64;
            };
        }
        return Stream.of(a, b, DType.I16)
                .filter(type -> type.min() <= Math.min(a.min(), b.min()) && type.max() >= Math.max(a.max(), b.max()))
                .findFirst()
                .orElseThrow();
    }

    private static int floatBytes(DType type) {
        return type.isFloat() ? type.bytes() : 2 * type.bytes();
    }
}
