package dev.millrace.operators.files.text;

import dev.millrace.engine.batch.BadRow;
import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Elements;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.io.Format;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.ObjIntConsumer;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.io.SerializedString;
import tools.jackson.core.json.JsonFactory;

/** Writes rows as JSON objects, with tensors as nested arrays and NaN as null. */
public final class JsonLinesEncoder implements Format.Encoder {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            .rootValueSeparator("")
            .build();

    private final List<SerializedString> names;

    public JsonLinesEncoder(Schema schema) {
        names = schema.names().stream().map(SerializedString::new).toList();
    }

    @Override
    public void write(Batch batch, OutputStream out) throws IOException {
        writeLines(out, batch.rows(), (json, row) -> {
            for (int index = 0; index < names.size(); index++) {
                Column column = batch.column(index);
                json.writeName(names.get(index));
                if (column.type().element() == DType.STRING) {
                    json.writeString(column.getString(row));
                } else {
                    writeEntry(json, column.data(), column.type(), 0, row);
                }
            }
        });
    }

    /** Writes a line with {@code step}, {@code reason} and {@code row} for each bad row. */
    public static void writeRejects(List<BadRow> rows, OutputStream out) throws IOException {
        writeLines(out, rows.size(), (json, index) -> {
            BadRow row = rows.get(index);
            json.writeStringProperty("step", row.step().name())
                    .writeStringProperty("reason", row.reason())
                    .writeObjectPropertyStart("row")
                    .writeStringProperty("place", row.place());
            if (row.inputs().isEmpty()) {
                json.writeStringProperty("text", row.text());
            } else {
                json.writeObjectPropertyStart("inputs");
                row.inputs().forEach((name, value) -> {
                    json.writeName(name);
                    if (value.type().element() == DType.STRING) {
                        json.writeString(value.text());
                    } else {
                        writeEntry(json, value.data(), value.type(), 0, 0);
                    }
                });
                json.writeEndObject();
            }
            json.writeEndObject();
        });
    }

    private static void writeLines(OutputStream out, int count, ObjIntConsumer<JsonGenerator> fields)
            throws IOException {
        try (JsonGenerator json = JSON.createGenerator(ObjectWriteContext.empty(), out)) {
            for (int line = 0; line < count; line++) {
                fields.accept(json.writeStartObject(), line);
                json.writeEndObject().writeRaw('\n');
            }
        } catch (JacksonException problem) {
            throw new IOException(problem.getOriginalMessage(), problem);
        }
    }

    /** Writes the entry at a row-major index among those of one depth. */
    private static void writeEntry(JsonGenerator json, MemorySegment data, Type type, int depth, long index) {
        DType element = type.element();
        if (depth < type.shape().rank()) {
            int length = type.shape().dim(depth);
            json.writeStartArray();
            for (int i = 0; i < length; i++) {
                writeEntry(json, data, type, depth + 1, index * length + i);
            }
            json.writeEndArray();
        } else if (element.isFloat()) {
            writeFloat(json, Elements.getDouble(data, element, index), element);
        } else {
            long value = Elements.getLong(data, element, index);
            switch (element) {
                case BOOL -> json.writeBoolean(value != 0);
                case TIMESTAMP -> json.writeString(value == Timestamps.MISSING ? null : Timestamps.format(value));
                default -> json.writeNumber(value);
            }
        }
    }

    /** Jackson itself writes the infinities as strings. */
    private static void writeFloat(JsonGenerator json, double value, DType type) {
        if (Double.isNaN(value)) {
            json.writeNull();
        } else if (type == DType.F64) {
            json.writeNumber(value);
        } else {
            json.writeNumber((float) value);
        }
    }
}
