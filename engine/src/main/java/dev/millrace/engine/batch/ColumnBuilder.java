package dev.millrace.engine.batch;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Elements;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.memory.Region;
import dev.millrace.engine.memory.Unchecked;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Fills one column. It takes memory on the first write, and can be used again after {@link #build}. */
public final class ColumnBuilder implements AutoCloseable {
    private static final int SHORT_STRING_BYTES = 2 * Long.BYTES;
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private final Type type;
    private final DType element;
    private final boolean isWord;
    private final Region data;
    private final Region text;
    private long capacityBytes;
    private long textBytes;

    public ColumnBuilder(Allocator allocator, Type type, int capacityRows) {
        this.type = type;
        element = type.element();
        isWord = element.bytes() == Long.BYTES && !element.isFloat();
        data = new Region(allocator);
        text = new Region(allocator);
        capacity(capacityRows);
    }

    void capacity(int rows) {
        capacityBytes = rows * type.bytes();
    }

    public Type type() {
        return type;
    }

    /** The memory of all rows, for bulk writes. */
    public MemorySegment data() {
        return data.reserve(capacityBytes);
    }

    /** Sets the element at an index counted over all rows. */
    public void setLong(long index, long value) {
        if (isWord && data.holds(index * Long.BYTES, Long.BYTES)) {
            data.putLong(index * Long.BYTES, value);
        } else {
            Elements.setLong(data(), element, index, value);
        }
    }

    /** Sets the element at an index counted over all rows. */
    public void setDouble(long index, double value) {
        if (element == DType.F64 && data.holds(index * Long.BYTES, Long.BYTES)) {
            data.putLong(index * Long.BYTES, Double.doubleToRawLongBits(value));
        } else if (element == DType.F32 && data.holds(index * Integer.BYTES, Integer.BYTES)) {
            data.putInt(index * Integer.BYTES, Float.floatToRawIntBits((float) value));
        } else {
            Elements.setDouble(data(), element, index, value);
        }
    }

    /** Marks elements as missing, and says whether their type can hold that. */
    public boolean setMissing(long first, int count) {
        for (long index = first; index < first + count; index++) {
            switch (element) {
                case F16, F32, F64 -> setDouble(index, Double.NaN);
                case TIMESTAMP -> setLong(index, Timestamps.MISSING);
                case STRING -> setString((int) index, "");
                default -> {
                    return false;
                }
            }
        }
        return true;
    }

    public void setString(int row, CharSequence value) {
        byte[] bytes = value.toString().getBytes(UTF_8);
        // With room after it, a short one can be read as whole words.
        setString(
                row,
                bytes.length < SHORT_STRING_BYTES ? Arrays.copyOf(bytes, SHORT_STRING_BYTES) : bytes,
                0,
                bytes.length);
    }

    /** Sets a string from UTF-8 in an array, whose words are read several times faster than those of a segment over it. */
    public void setString(int row, byte[] from, int offset, int length) {
        if (isShort(length, from.length - offset)) {
            setShortString(row, (long) WORDS.get(from, offset), (long) WORDS.get(from, offset + Long.BYTES), length);
        } else {
            copyText(row, MemorySegment.ofArray(from), offset, length);
        }
    }

    /** Sets a string from UTF-8 in some memory. */
    public void setString(int row, MemorySegment from, long offset, int length) {
        if (isShort(length, from.byteSize() - offset)) {
            setShortString(
                    row,
                    from.get(JAVA_LONG_UNALIGNED, offset),
                    from.get(JAVA_LONG_UNALIGNED, offset + Long.BYTES),
                    length);
        } else {
            copyText(row, from, offset, length);
        }
    }

    /** Short strings are copied as two words, which may run past their end. */
    private boolean isShort(int length, long readableBytes) {
        return length <= SHORT_STRING_BYTES
                && readableBytes >= SHORT_STRING_BYTES
                && text.holds(textBytes, Integer.BYTES + SHORT_STRING_BYTES);
    }

    private void setShortString(int row, long low, long high, int length) {
        text.putInt(textBytes, length);
        text.putLong(textBytes + Integer.BYTES, low);
        text.putLong(textBytes + Integer.BYTES + Long.BYTES, high);
        endString(row, length);
    }

    private void copyText(int row, MemorySegment from, long offset, int length) {
        MemorySegment to = text.reserve(textBytes + Integer.BYTES + length + SHORT_STRING_BYTES);
        to.set(JAVA_INT_UNALIGNED, textBytes, length);
        MemorySegment.copy(from, offset, to, textBytes + Integer.BYTES, length);
        endString(row, length);
    }

    /** Sets a whole row from its elements, or from a string's UTF-8. */
    public void setBytes(int row, MemorySegment bytes) {
        long length = bytes.byteSize();
        if (element == DType.STRING) {
            setString(row, bytes, 0, Math.toIntExact(length));
        } else {
            MemorySegment.copy(bytes, 0, data(), row * type.bytes(), length);
        }
    }

    /** Copies rows of a column of the same type to a position. */
    public void copy(Column source, int from, int rows, int at) {
        if (element != DType.STRING) {
            MemorySegment.copy(source.data(), from * type.bytes(), data(), at * type.bytes(), rows * type.bytes());
            return;
        }
        MemorySegment strings = source.text();
        for (int row = 0; row < rows; row++) {
            copyString(at + row, strings, source.data().getAtIndex(JAVA_LONG_UNALIGNED, (long) from + row));
        }
    }

    /** Sets a row to the string at an offset in a column's {@link Column#text}. */
    public void copyString(int row, MemorySegment strings, long offset) {
        if (strings.isNative()
                && offset >= 0
                && offset <= strings.byteSize() - SHORT_STRING_BYTES
                && text.holds(textBytes, SHORT_STRING_BYTES)) {
            // A short string moves with its length, as two words.
            long head = Unchecked.MEMORY.get(JAVA_LONG_UNALIGNED, strings.address() + offset);
            if (Integer.toUnsignedLong((int) head) <= SHORT_STRING_BYTES - Integer.BYTES) {
                text.putLong(textBytes, head);
                text.putLong(
                        textBytes + Long.BYTES,
                        Unchecked.MEMORY.get(JAVA_LONG_UNALIGNED, strings.address() + offset + Long.BYTES));
                endString(row, (int) head);
                return;
            }
        }
        setString(row, strings, offset + Integer.BYTES, strings.get(JAVA_INT_UNALIGNED, offset));
    }

    private void endString(int row, int length) {
        setLong(row, textBytes);
        textBytes += Integer.BYTES + length;
    }

    /** Gives all of the first rows one string, which is stored once. */
    void fill(int rows, String value) {
        setString(0, value);
        MemorySegment offsets = data();
        long offset = offsets.getAtIndex(JAVA_LONG, 0);
        for (int row = 1; row < rows; row++) {
            offsets.setAtIndex(JAVA_LONG, row, offset);
        }
    }

    long textBytes() {
        return textBytes;
    }

    public Column build(int rows) {
        textBytes = 0;
        return new Column(type, rows, data.detach(), element == DType.STRING ? text.detach() : null);
    }

    @Override
    public void close() {
        data.close();
        text.close();
    }
}
