package dev.millrace.operators.files.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.io.Format;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a header and rows, with a tensor spread over numbered cells. */
final class CsvEncoder implements Format.Encoder {
    private static final int FLUSH_CHARS = 1 << 15;
    private static final int MOST_CELLS = 1 << 20;

    /** A spreadsheet runs a cell that starts with one of these as a formula. */
    private static final String FORMULA_STARTS = "=+-@\t\r";

    private static final Pattern PLAIN_NUMBER = Pattern.compile("[-+]\\d++(?:\\.\\d++)?");

    private final Schema schema;
    private final char delimiter;
    private final boolean raw;
    private final boolean hasHeader;

    CsvEncoder(Schema schema, Options options, String fallbackDelimiter) {
        this.schema = schema;
        delimiter = (options.has("delimiter") ? CsvDialect.delimiter(options) : fallbackDelimiter).charAt(0);
        raw = options.flag("raw", false);
        hasHeader = options.flag("header", true);
        if (schema.size() == 0 || schema.types().stream().mapToLong(Type::size).sum() > MOST_CELLS) {
            throw new PipelineException("a CSV row has from 1 to " + Messages.count(MOST_CELLS, "cell") + ", which "
                    + schema + " does not fit; write npy or arrow");
        }
        Set<String> cells = new HashSet<>();
        cellNames().filter(name -> !cells.add(name)).findFirst().ifPresent(name -> {
            throw new PipelineException(
                    "the column " + Messages.quote(name) + " clashes with a cell of a tensor; rename one of them");
        });
    }

    private Stream<String> cellNames() {
        return schema.names().stream()
                .flatMap(name -> schema.type(name).isScalar()
                        ? Stream.of(name)
                        : IntStream.range(0, schema.type(name).size()).mapToObj(i -> name + "_" + i));
    }

    @Override
    public byte[] header() {
        return (hasHeader
                        ? cellNames().map(this::spell).collect(Collectors.joining(String.valueOf(delimiter), "", "\n"))
                        : "")
                .getBytes(UTF_8);
    }

    @Override
    public void write(Batch batch, OutputStream out) throws IOException {
        StringBuilder text = new StringBuilder();
        Column[] columns = batch.columns().toArray(Column[]::new);
        for (int row = 0; row < batch.rows(); row++) {
            int start = text.length();
            int cells = 0;
            for (Column column : columns) {
                int size = column.type().size();
                for (int i = 0; i < size; i++, cells++) {
                    append(text, column, row, (long) row * size + i);
                    text.append(delimiter);
                }
            }
            // A row of nothing but missing values would read back as a blank line.
            if (text.length() - start == cells) {
                text.insert(start, "\"\"");
            }
            text.setCharAt(text.length() - 1, '\n');
            if (text.length() > FLUSH_CHARS || row == batch.rows() - 1) {
                out.write(text.toString().getBytes(UTF_8));
                text.setLength(0);
            }
        }
    }

    private void append(StringBuilder text, Column column, int row, long index) {
        DType type = column.type().element();
        switch (type) {
            case STRING -> text.append(spell(column.getString(row)));
            case BOOL -> text.append(column.getLong(index) != 0);
            case TIMESTAMP ->
                text.append(
                        column.getLong(index) == Timestamps.MISSING ? "" : Timestamps.format(column.getLong(index)));
            case I8, U8, I16, I32, I64 -> text.append(column.getLong(index));
            case F16, F32, F64 -> {
                double value = column.getDouble(index);
                if (type == DType.F64 && !Double.isNaN(value)) {
                    text.append(value);
                } else if (!Double.isNaN(value)) {
                    text.append((float) value);
                }
            }
        }
    }

    private String spell(String value) {
        boolean formula = !raw
                && !value.isEmpty()
                && FORMULA_STARTS.indexOf(value.charAt(0)) >= 0
                && !PLAIN_NUMBER.matcher(value).matches();
        String safe = formula ? "'" + value : value;
        // Semicolons and tabs are quoted too, as a spreadsheet may split at them and start a formula after one.
        boolean quoted = !safe.isEmpty() && (safe.charAt(0) == ' ' || safe.charAt(safe.length() - 1) == ' ');
        for (int i = 0; i < safe.length() && !quoted; i++) {
            char c = safe.charAt(i);
            quoted = c == delimiter || c == '"' || c == ',' || c == ';' || c < ' ' || c == '\u00a0';
        }
        return quoted ? '"' + safe.replace("\"", "\"\"") + '"' : safe;
    }
}
