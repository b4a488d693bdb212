package dev.millrace.engine.batch;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.Elements;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.memory.Buffer;
import dev.millrace.engine.memory.DeviceMemory;
import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.memory.Unchecked;
import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One column of a batch: rows of a fixed width, back to back. A string column holds offsets into a second buffer,
 * where each string is a 32-bit length and then UTF-8. Views share their parent's memory and are released like copies.
 */
public final class Column {
    private final Type type;
    private final Buffer buffer;
    private final MemorySegment data;
    private final @Nullable Buffer text;

    /** Takes over the references to the buffers. */
    public Column(Type type, int rows, Buffer buffer, @Nullable Buffer text) {
        this(type, buffer, buffer.memory().asSlice(0, rows * type.bytes()), text);
    }

    private Column(Type type, Buffer buffer, MemorySegment data, @Nullable Buffer text) {
        this.type = type;
        this.buffer = buffer;
        this.data = data;
        this.text = text;
    }

    /** A column of anything but strings, for the caller to fill. */
    public static Column allocate(Allocator allocator, Type type, int rows) {
        return new Column(type, rows, allocator.allocate(rows * type.bytes()), null);
    }

    public Type type() {
        return type;
    }

    public MemorySegment data() {
        return data;
    }

    /** Only a stage on the same device is ever given a column that is not. */
    public boolean isOnHost() {
        return !DeviceMemory.holds(data);
    }

    /** See {@link Buffer#pin}. */
    public boolean pin(Pool run, Function<MemorySegment, Runnable> pinner) {
        return buffer.pin(run, pinner);
    }

    /** The memory that a string column's offsets point into. */
    public MemorySegment text() {
        return requireNonNull(text).memory();
    }

    /** The element at an index counted over all rows. */
    public long getLong(long index) {
        return Elements.getLong(data, type.element(), index);
    }

    /** The element at an index counted over all rows. */
    public double getDouble(long index) {
        return Elements.getDouble(data, type.element(), index);
    }

    /** A view of a row's bytes: its elements, or a string's UTF-8. */
    public MemorySegment bytes(int row) {
        if (text == null) {
            return data.asSlice(row * type.bytes(), type.bytes());
        }
        long offset = data.getAtIndex(JAVA_LONG, row);
        return text().asSlice(offset + Integer.BYTES, text().get(JAVA_INT_UNALIGNED, offset));
    }

    public String getString(int row) {
        long offset = data.getAtIndex(JAVA_LONG, row);
        byte[] bytes = new byte[text().get(JAVA_INT_UNALIGNED, offset)];
        MemorySegment.copy(text(), JAVA_BYTE, offset + Integer.BYTES, bytes, 0, bytes.length);
        return new String(bytes, UTF_8);
    }

    public Tensor copyRow(int row) {
        return Tensor.copyOf(type, bytes(row));
    }

    public Column share() {
        return view(type, data);
    }

    public Column view(int from, int rows) {
        return view(type, from * type.bytes(), rows);
    }

    /** The memory from a byte offset on, seen as rows of another type. */
    public Column view(Type as, long offsetBytes, int rows) {
        return view(as, data.asSlice(offsetBytes, rows * as.bytes()));
    }

    private Column view(Type as, MemorySegment part) {
        return new Column(as, buffer.retain(), part, text == null ? null : text.retain());
    }

    /** A copy of the first {@code count} of the listed rows. Strings go on sharing their text. */
    public Column copyRows(Allocator allocator, int[] rows, int count) {
        long width = type.bytes();
        Buffer copy = allocator.allocate(count * width);
        MemorySegment to = copy.memory();
        if (width == Long.BYTES && data.isNative() && to.isNative()) {
            Unchecked.gatherWords(data, rows, count, to);
        } else if (width == Integer.BYTES) {
            for (int i = 0; i < count; i++) {
                to.setAtIndex(JAVA_INT_UNALIGNED, i, data.getAtIndex(JAVA_INT_UNALIGNED, rows[i]));
            }
        } else {
            for (int i = 0; i < count; i++) {
                MemorySegment.copy(data, rows[i] * width, to, i * width, width);
            }
        }
        return new Column(type, count, copy, text == null ? null : text.retain());
    }

    public void release() {
        buffer.release();
        if (text != null) {
            text.release();
        }
    }
}
