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
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes a header and rows, with a tensor spread over numbered cells. */
final class CsvEncoder implements Format.Encoder {
    private static final int FLUSH_CHARS = 1 << 15;

    /** A spreadsheet runs a cell that starts with one of these as a formula. */
    private static final String FORMULA_STARTS = "=+-@\t\r";

    private static final Pattern PLAIN_NUMBER = Pattern.compile("[-+]\\d++(?:\\.\\d++)?");

    private final Schema schema;
    private final char delimiter;
    private final boolean raw;
    private final boolean hasHeader;
    private final StringBuilder text = new StringBuilder();

    CsvEncoder(Schema schema, Options options, String fallbackDelimiter) {
        this.schema = schema;
        delimiter = (options.has("delimiter") ? CsvDialect.delimiter(options) : fallbackDelimiter).charAt(0);
        raw = options.flag("raw", false);
        hasHeader = options.flag("header", true);
        if (schema.size() == 0 || schema.types().stream().mapToLong(Type::size).sum() > CsvRows.LONGEST_ROW / 4) {
            throw new PipelineException("a CSV row has from 1 to " + Messages.count(CsvRows.LONGEST_ROW / 4, "cell")
                    + ", which " + schema + " does not fit; write npy or arrow");
        }
        for (String name : schema.names()) {
            Matcher spread = Pattern.compile("(.+)_(0|[1-9]\\d{0,8})").matcher(name);
            if (schema.type(name).isScalar()
                    && spread.matches()
                    && schema.has(spread.group(1))
                    && !schema.type(spread.group(1)).isScalar()
                    && Integer.parseInt(spread.group(2))
                            < schema.type(spread.group(1)).size()) {
                throw new PipelineException("the column " + Messages.quote(name) + " clashes with a cell of the tensor "
                        + Messages.quote(spread.group(1)) + "; rename one of them");
            }
        }
    }

    @Override
    public byte[] header() {
        StringBuilder line = new StringBuilder();
        for (String name : hasHeader ? schema.names() : List.<String>of()) {
            Type type = schema.type(name);
            for (int i = 0; i < type.size(); i++) {
                appendString(line.append(line.isEmpty() ? "" : delimiter), type.isScalar() ? name : name + "_" + i);
            }
        }
        return line.append(hasHeader ? "\n" : "").toString().getBytes(UTF_8);
    }

    @Override
    public void write(Batch batch, OutputStream out) throws IOException {
        for (int row = 0; row < batch.rows(); row++) {
            int start = text.length();
            int cells = 0;
            for (Column column : batch.columns()) {
                int size = column.type().size();
                for (int i = 0; i < size; i++, cells++) {
                    append(column, row, (long) row * size + i);
                    text.append(delimiter);
                }
            }
            // A row of nothing but missing values would read back as a blank line.
            text.insert(start, text.length() - start == cells ? "\"\"" : "").setCharAt(text.length() - 1, '\n');
            if (text.length() > FLUSH_CHARS || row == batch.rows() - 1) {
                out.write(text.toString().getBytes(UTF_8));
                text.setLength(0);
            }
        }
    }

    private void append(Column column, int row, long index) {
        DType type = column.type().element();
        switch (type) {
            case STRING -> appendString(text, column.getString(row));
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

    private void appendString(StringBuilder to, String value) {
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
        to.append(quoted ? '"' + safe.replace("\"", "\"\"") + '"' : safe);
    }
}
