package dev.millrace.operators.kafka;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.io.Decoding;
import dev.millrace.engine.io.Format;
import dev.millrace.engine.io.Input;
import dev.millrace.engine.io.Payload;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns values into rows. The place of a row is the number of its value, from one. */
final class ValueDecoder {
    private final ValueFormat format;
    private final Schema schema;
    /** Unless each value brings its own schema, or is raw. */
    private final Format.@Nullable Decoder decoder;

    private final @Nullable Format arrow;

    ValueDecoder(Options options) throws IOException {
        format = ValueFormat.of(options);
        if (format != ValueFormat.IMAGE && options.nested("schema").keys().isEmpty()) {
            throw new PipelineException("a topic cannot be read twice to infer types; give a 'schema' for its values");
        }
        decoder = format == ValueFormat.JSON || format == ValueFormat.IMAGE
                ? format.find().decoder(format.fileFormat, List.of(), options)
                : null;
        arrow = format == ValueFormat.ARROW ? format.find() : null;
        schema = decoder == null ? Schema.declared(options.nested("schema")) : decoder.schema();
        if (format == ValueFormat.RAW) {
            ValueFormat.width(schema);
        }
    }

    Schema schema() {
        return schema;
    }

    /** Whether several values can be decoded at once. */
    boolean takesMany() {
        return format == ValueFormat.JSON || format == ValueFormat.RAW;
    }

    List<Outcome> decode(List<byte[]> values, StepContext context) throws IOException {
        return switch (format) {
            case JSON ->
                Decoding.all(requireNonNull(decoder), new Payload("record", lines(values)), values.size(), context);
            case RAW -> List.of(raw(values, context));
            case ARROW, IMAGE -> whole(values.getFirst(), context);
        };
    }

    /** One bad row that stands for a whole value. */
    Outcome refuse(String reason, String text, StepContext context) {
        try (BatchBuilder rows = new BatchBuilder(context.pool(), context.label(), schema.types(), 1)) {
            rows.reject(1, reason, text);
            return rows.build();
        }
    }

    /** Whether a value would be skipped as a blank line. */
    boolean isBlank(byte[] value) {
        for (int at = 0; at < value.length; at++) {
            if (format != ValueFormat.JSON || " \t\r\n\u00ef\u00bb\u00bf".indexOf(value[at] & 0xff) < 0) {
                return false;
            }
        }
        return true;
    }

    /**
     * A tab is as good as a line break between tokens, and as wrong within a string. A zero byte is as wrong as any
     * other control character, but would make the whole lot look like UTF-16.
     */
    private static byte[] lines(List<byte[]> values) {
        byte[] lines =
                new byte[values.stream().mapToInt(value -> value.length + 1).sum()];
        int at = 0;
        for (byte[] value : values) {
            for (byte next : value) {
                lines[at++] = switch (next) {
                    case '\n' -> '\t';
                    case 0 -> 1;
                    default -> next;
                };
            }
            lines[at++] = '\n';
        }
        return lines;
    }

    private Outcome raw(List<byte[]> values, StepContext context) {
        int width = ValueFormat.width(schema);
        try (BatchBuilder rows = new BatchBuilder(context.pool(), context.label(), schema.types(), values.size())) {
            for (int index = 0; index < values.size(); index++) {
                byte[] value = values.get(index);
                if (value.length != width) {
                    rows.reject(
                            index + 1L,
                            "its value has " + Messages.count(value.length, "byte") + ", but " + schema + " takes "
                                    + width,
                            "");
                } else if (copy(value, rows)) {
                    rows.endRows(1, index + 1L);
                } else {
                    rows.reject(index + 1L, "a bool must be the byte 0 or 1", "");
                }
            }
            return rows.build();
        }
    }

    /** Says whether every bool is one. */
    private boolean copy(byte[] value, BatchBuilder rows) {
        boolean sound = true;
        for (int column = 0, at = 0; column < schema.size(); column++) {
            Type type = schema.type(column);
            rows.column(column)
                    .setBytes(rows.rows(), MemorySegment.ofArray(value).asSlice(at, type.bytes()));
            for (int i = 0; type.element() == DType.BOOL && i < type.size(); i++) {
                sound &= (value[at + i] & ~1) == 0;
            }
            at += (int) type.bytes();
        }
        return sound;
    }

    /** Reads a value that is a file in itself. */
    private List<Outcome> whole(byte[] value, StepContext context) {
        Input input = new Payload("its value", value);
        try {
            Format.Decoder own = arrow == null
                    ? requireNonNull(decoder)
                    : arrow.decoder(format.fileFormat, List.of(input), Options.NONE);
            if (!own.schema().equals(schema)) {
                throw new IOException("its value holds " + own.schema() + ", but the schema is " + schema);
            }
            int expectedRows = (int) (value.length
                    / schema.types().stream().mapToLong(Type::bytes).sum());
            return input.named(_ -> Decoding.all(own, input, expectedRows, context)).stream()
                    .map(rows -> rows.placed("", _ -> 1, context.pool()))
                    .toList();
        } catch (IOException | PipelineException problem) {
            return List.of(refuse(Messages.reason(problem), "", context));
        }
    }
}
