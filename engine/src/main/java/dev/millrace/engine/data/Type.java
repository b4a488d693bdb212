package dev.millrace.engine.data;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What one row holds in a column: {@code f64} or {@code f32[3,224,224]}. */
public record Type(DType element, Shape shape) {
    private static final Pattern SYNTAX = Pattern.compile("(\\w+)(?:\\[(\\d{1,9}(?:,\\d{1,9}){0,99})])?");

    public Type {
        if (!element.isNumeric() && shape.rank() > 0) {
            throw new PipelineException("a " + element + " is always a scalar, so it cannot have the shape " + shape);
        }
    }

    public static Type of(DType element, int... dims) {
        return new Type(element, Shape.of(dims));
    }

    public static Type parse(String text) {
        Matcher parts = SYNTAX.matcher(text.replace(" ", ""));
        if (!parts.matches()) {
            throw new PipelineException(Messages.quote(text)
                    + " is not a type such as f64 or f32[3,4]; inside {} in YAML, quote a type that has brackets");
        }
        String dims = parts.group(2);
        return of(
                DType.parse(requireNonNull(parts.group(1))),
                dims == null
                        ? new int[0]
                        : Stream.of(dims.split(",")).mapToInt(Integer::parseInt).toArray());
    }

    public boolean isScalar() {
        return shape.rank() == 0;
    }

    public int size() {
        return shape.size();
    }

    public long bytes() {
        return (long) shape.size() * element.bytes();
    }

    public Type with(DType other) {
        return new Type(other, shape);
    }

    public Type with(Shape other) {
        return new Type(element, other);
    }

    @Override
    public String toString() {
        return isScalar() ? element.toString() : element.toString() + shape;
    }
}
