package dev.millrace.operators.arrow;

import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.jspecify.annotations.Nullable;

/** One vector of a record batch, with its lists and its dictionary looked through. */
final class ArrowColumn {
    private final String name;
    private final Type type;

    /** The vector and the lists inside it, down to the elements or their dictionary indices. */
    private final List<FieldVector> levels = new ArrayList<>();

    private final FieldVector values;
    private final boolean encoded;
    private final long scale;

    /** Whether the elements can be copied as they lie. */
    final boolean isPlain;

    ArrowColumn(FieldVector vector, Type type, DictionaryProvider dictionaries) {
        name = vector.getName();
        this.type = type;
        levels.add(vector);
        while (levels.getLast() instanceof FixedSizeListVector list) {
            levels.add(list.getDataVector());
        }
        DictionaryEncoding encoding = levels.getLast().getField().getDictionary();
        encoded = encoding != null;
        values = encoding == null
                ? levels.getLast()
                : dictionaries.lookup(encoding.getId()).getVector();
        scale = ArrowTypes.scale(values.getField().getType());
        isPlain = !encoded
                && scale == 1
                && !(values instanceof UInt8Vector)
                && levels.stream().allMatch(level -> level.getNullCount() == 0)
                && values instanceof BaseFixedWidthVector fixed
                && fixed.getTypeWidth() == type.element().bytes();
    }

    /** The checked memory of a vector of fixed width. */
    static MemorySegment memory(FieldVector vector, long offset, long bytes) {
        return MemorySegment.ofBuffer(vector.getDataBuffer().nioBuffer(offset, Math.toIntExact(bytes)));
    }

    /** Copies rows to a position in a column, and gives null or what is wrong. Unless plain, it takes one at a time. */
    @Nullable
    String copy(int from, int rows, ColumnBuilder to, int at) {
        if (isPlain) {
            to.data().asSlice(at * type.bytes()).copyFrom(memory(values, from * type.bytes(), rows * type.bytes()));
            return null;
        }
        String problem = null;
        for (int i = 0; i < type.size() && problem == null; i++) {
            problem = copyElement(locate(Math.multiplyExact(from, type.size()) + i), to, (long) at * type.size() + i);
        }
        return problem == null ? null : "in the column " + Messages.quote(name) + ", " + problem;
    }

    /** An element's index among the values, or -1 if it or a list around it is null. */
    private int locate(int element) {
        int index = element;
        for (FieldVector level : levels.reversed()) {
            index /= level instanceof FixedSizeListVector list ? list.getListSize() : 1;
            if (level.isNull(index)) {
                return -1;
            }
        }
        int position = encoded ? Math.toIntExact(((BaseIntVector) levels.getLast()).getValueAsLong(element)) : element;
        return values.isNull(Objects.checkIndex(position, values.getValueCount())) ? -1 : position;
    }

    private @Nullable String copyElement(int position, ColumnBuilder to, long index) {
        DType element = type.element();
        if (position < 0) {
            return to.setMissing(index, 1) ? null : "a value is null, which " + element + " cannot hold";
        }
        if (values instanceof VariableWidthFieldVector strings) {
            to.setBytes((int) index, MemorySegment.ofArray(strings.get(position)));
        } else if (values instanceof FloatingPointVector floats) {
            to.setDouble(index, floats.getValueAsDouble(position));
        } else {
            long value = integer(position);
            to.setLong(index, value * scale);
            boolean fits = Math.multiplyHigh(value, scale) == (value * scale) >> 63
                    && (value >= 0 || !(values instanceof UInt8Vector));
            return fits ? null : values.getObject(position) + " does not fit " + element;
        }
        return null;
    }

    private long integer(int position) {
        return switch (values) {
            case BitVector bools -> bools.get(position);
            case BaseIntVector integers -> integers.getValueAsLong(position);
            case DateDayVector days -> days.get(position);
            default -> values.getDataBuffer().getLong((long) position * Long.BYTES);
        };
    }
}
