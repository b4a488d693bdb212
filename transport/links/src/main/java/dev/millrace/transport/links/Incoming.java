package dev.millrace.transport.links;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.batch.Signal;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.memory.Buffer;
import dev.millrace.transport.links.wire.Kind;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A signal on its way in. Its buffers are taken when its head comes, and its chunks are copied straight into them. */
final class Incoming {
    private final Head head;
    private final byte[] note;
    private final List<Column> columns = new ArrayList<>();
    private final Payload payload;
    private @Nullable Column positions;
    private @Nullable Buffer text;

    Incoming(Head head, Schema schema, Allocator allocator) {
        this.head = head;
        note = new byte[head.noteBytes()];
        List<MemorySegment> parts = new ArrayList<>();

        try {
            if (head.isBatch()) {
                allocate(schema, allocator, parts);
            }
        } catch (RuntimeException | OutOfMemoryError failure) {
            release();
            throw failure;
        }
        parts.add(MemorySegment.ofArray(note));
        payload = new Payload(parts);
    }

    /** All string columns share one text. */
    private void allocate(Schema schema, Allocator allocator, List<MemorySegment> parts) {
        int rows = head.rows();
        if (head.kind() == Kind.LISTED_BATCH) {
            positions = Column.allocate(allocator, Type.of(DType.I64), rows);
            parts.add(positions.data());
        }
        for (Type type : schema.types()) {
            if (type.element() == DType.STRING) {
                text = text == null ? allocator.allocate(head.textBytes()) : text;
                columns.add(new Column(type, rows, allocator.allocate(rows * type.bytes()), text.retain()));
            } else {
                columns.add(Column.allocate(allocator, type, rows));
                parts.add(columns.getLast().data());
            }
        }
        if (text != null) {
            parts.add(text.memory().asSlice(0, head.textBytes()));
        }
    }

    Head head() {
        return head;
    }

    Payload payload() {
        return payload;
    }

    /** The whole signal, which takes over the buffers unless this throws. An error comes as a failure. */
    Signal finish(ReportFlags flags) {
        return switch (head.kind()) {
            case BATCH, LISTED_BATCH -> finishBatch();
            case BAD_ROWS -> new Signal.BadRows(Rejects.decode(note), flags.flagOf(head.value()));
            case WATERMARK -> new Signal.Watermark(head.value());
            case IDLE -> new Signal.Idle();
            case BARRIER -> new Signal.Barrier(head.value());
            case FAILURE, ERROR -> new Signal.Failure(RunException.relayed(new String(note, UTF_8), head.value() == 1));
            case END, NULL_VAL -> throw new LinkException("a signal is of no known kind");
        };
    }

    private Batch finishBatch() {
        if (text != null) {
            findStrings(text.memory());
            text.release();
        }
        String prefix = new String(note, UTF_8);
        return new Batch(
                head.rows(),
                columns,
                positions == null ? Places.counting(prefix, head.value()) : Places.listed(prefix, positions));
    }

    /** Offsets never cross, so none can point outside the text. */
    private void findStrings(MemorySegment strings) {
        long offset = 0;
        for (Column column : columns) {
            if (column.type().element() != DType.STRING) {
                continue;
            }
            for (int row = 0; row < head.rows(); row++) {
                long room = head.textBytes() - offset - Integer.BYTES;
                int length = room < 0 ? -1 : strings.get(JAVA_INT_UNALIGNED, offset);
                if (length < 0 || length > room) {
                    throw new LinkException("a string runs past the end of its batch");
                }
                column.data().setAtIndex(JAVA_LONG_UNALIGNED, row, offset);
                offset += Integer.BYTES + (long) length;
            }
        }
    }

    /** Gives up a signal that was never finished. */
    void release() {
        columns.forEach(Column::release);
        Optional.ofNullable(positions).ifPresent(Column::release);
        Optional.ofNullable(text).ifPresent(Buffer::release);
    }
}
