package dev.millrace.operators.onnx.file;

import ai.onnx.proto.OnnxMl.TypeProto;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** An input or output as a model declares it. An axis has a fixed length, or a name, or neither. */
public final class Port {
    private final ValueInfoProto declared;
    private final TypeProto.Tensor tensor;

    Port(ValueInfoProto declared) {
        this.declared = declared;
        tensor = declared.getType().getTensorType();
    }

    public String name() {
        return declared.getName();
    }

    /** Throws unless a column can hold such values. */
    public DType element() {
        return Tensors.element(tensor.getElemType())
                .orElseThrow(() -> new PipelineException("the model's " + Messages.quote(name()) + " is " + this
                        + ", which a column cannot hold; models take and give tensors of numbers and bools"));
    }

    /** Whether even the number of axes is left open. */
    public boolean isShapeless() {
        return !tensor.hasShape();
    }

    public int rank() {
        return tensor.getShape().getDimCount();
    }

    /** The length of an axis, or zero if it is open. */
    public int length(int axis) {
        return Math.clamp(tensor.getShape().getDim(axis).getDimValue(), 0, Integer.MAX_VALUE);
    }

    /** The name of an open axis, if it has one; otherwise empty. */
    public String symbol(int axis) {
        return tensor.getShape().getDim(axis).getDimParam();
    }

    /** Whether a shape fits the axes from {@code first} on. */
    public boolean fits(int first, Shape shape) {
        return shape.rank() == rank() - first
                && IntStream.range(first, rank())
                        .allMatch(axis -> length(axis) == 0 || length(axis) == shape.dim(axis - first));
    }

    /** The axes from {@code first} on, in the form of a type's shape. */
    public String axes(int first) {
        return IntStream.range(first, rank()).mapToObj(this::axis).collect(Collectors.joining(",", "[", "]"));
    }

    private String axis(int axis) {
        if (length(axis) > 0) {
            return String.valueOf(length(axis));
        }
        return symbol(axis).isEmpty() ? "?" : Messages.shorten(symbol(axis), 40);
    }

    @Override
    public String toString() {
        if (!declared.getType().hasTensorType()) {
            return "a sequence or map";
        }
        String element = Tensors.typeName(tensor.getElemType());
        if (isShapeless()) {
            return element + "[...]";
        }
        return rank() == 0 ? element : element + axes(0);
    }
}
