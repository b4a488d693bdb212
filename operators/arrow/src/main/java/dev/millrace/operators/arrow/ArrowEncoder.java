package dev.millrace.operators.arrow;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.io.Format;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.jspecify.annotations.Nullable;

/** Writes each batch as a record batch of an IPC file. */
final class ArrowEncoder implements Format.Encoder {
    private final BufferAllocator allocator = new RootAllocator();
    private final VectorSchemaRoot root;
    private @Nullable ArrowFileWriter writer;

    ArrowEncoder(Schema schema) {
        root = VectorSchemaRoot.create(
                new org.apache.arrow.vector.types.pojo.Schema(schema.names().stream()
                        .map(name -> ArrowTypes.toField(name, schema.type(name)))
                        .toList()),
                allocator);
    }

    @Override
    public void write(Batch batch, OutputStream out) throws IOException {
        for (int i = 0; i < batch.columns().size(); i++) {
            fill(root.getVector(i), batch.column(i), batch.rows());
        }
        root.setRowCount(batch.rows());
        writer(out).writeBatch();
    }

    private static void fill(FieldVector vector, Column column, int count) {
        vector.setInitialCapacity(count);
        vector.allocateNew();
        switch (vector) {
            case FixedSizeListVector list -> {
                fill(list.getDataVector(), column, Math.multiplyExact(count, list.getListSize()));
                list.getValidityBuffer().setOne(0L, Math.ceilDiv((long) count, Byte.SIZE));
            }
            case VarCharVector strings ->
                IntStream.range(0, count)
                        .forEach(row -> strings.setSafe(row, column.bytes(row).toArray(JAVA_BYTE)));
            case BitVector bools -> IntStream.range(0, count).forEach(i -> bools.set(i, (int) column.getLong(i)));
            default -> {
                ArrowColumn.memory(vector, 0, column.data().byteSize()).copyFrom(column.data());
                vector.getValidityBuffer().setOne(0L, Math.ceilDiv((long) count, Byte.SIZE));
                for (int row = 0; column.type().element() == DType.TIMESTAMP && row < count; row++) {
                    if (column.getLong(row) == Timestamps.MISSING) {
                        vector.setNull(row);
                    }
                }
            }
        }
    }

    private ArrowFileWriter writer(OutputStream out) throws IOException {
        if (writer == null) {
            writer = new ArrowFileWriter(root, null, Channels.newChannel(out));
            writer.start();
        }
        return writer;
    }

    @Override
    public void finish(OutputStream out) throws IOException {
        writer(out).end();
    }

    @Override
    public void close() {
        root.close();
        allocator.close();
    }
}
