package dev.millrace.operators.files.text;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A column of a text file: its type, and how its values are spelled. */
record TextColumn(String name, Type type, Decimal decimal, TimeFormat time) {
    private static final Pattern TIMESTAMP = Pattern.compile("timestamp\\((.+)\\)");

    /** The columns that the {@code schema} option types, in its order. */
    static SequencedMap<String, TextColumn> declared(Options options) {
        Options schema = options.nested("schema");
        SequencedMap<String, TextColumn> columns = new LinkedHashMap<>();
        for (String name : schema.keys()) {
            Matcher timestamp = TIMESTAMP.matcher(schema.text(name));
            columns.put(
                    name,
                    timestamp.matches()
                            ? new TextColumn(
                                    name,
                                    Type.of(DType.TIMESTAMP),
                                    Decimal.POINT,
                                    new TimeFormat(requireNonNull(timestamp.group(1)), zone(options)))
                            : of(name, Type.parse(schema.text(name)), options));
        }
        return columns;
    }

    static TextColumn of(String name, Type type, Options options) {
        return new TextColumn(name, type, Decimal.POINT, new TimeFormat("", zone(options)));
    }

    private static ZoneId zone(Options options) {
        return options.has("zone") ? Timestamps.zone(options.text("zone")) : ZoneOffset.UTC;
    }

    static Schema schema(List<TextColumn> columns) {
        SequencedMap<String, Type> types = new LinkedHashMap<>();
        columns.forEach(column -> types.put(column.name(), column.type()));
        return new Schema(types);
    }

    UsualObject.Key usualKey() {
        return new UsualObject.Key(name, spelling(), type.shape());
    }

    Spelling spelling() {
        return switch (type.element()) {
            case STRING -> Spelling.TEXT;
            case TIMESTAMP -> time.usual();
            case I8, U8, I16, I32, I64 -> Spelling.INTEGER;
            case F32, F64 ->
                decimal == Decimal.COMMA
                        ? Spelling.COMMA_DECIMAL
                        : decimal == Decimal.UNKNOWN ? Spelling.OTHER : Spelling.POINT_DECIMAL;
            case BOOL -> Spelling.BOOL;
            case F16 -> Spelling.OTHER;
        };
    }

    /** Whether a {@link UsualValues#value} is the column's element, bit for bit. */
    boolean holdsUsualAsIs() {
        return type.element() == DType.F64 || type.element() == DType.I64 || spelling() == Spelling.UTC_TIME;
    }

    TextColumn with(Decimal mark) {
        return new TextColumn(name, type, mark, time);
    }
}
