package dev.millrace.operators.files.text;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.io.Format;
import dev.millrace.engine.io.Input;
import java.io.IOException;
import java.util.List;

/** CSV and TSV. */
public final class CsvFormat implements Format {
    @Override
    public List<String> names() {
        return List.of("csv", "tsv");
    }

    @Override
    public List<String> readOptions() {
        return List.of("schema", "zone", "header", "delimiter", "decimal", "skip", "units", "encoding");
    }

    @Override
    public List<String> writeOptions() {
        return List.of("header", "delimiter", "raw");
    }

    @Override
    public boolean appends() {
        return true;
    }

    @Override
    public Decoder decoder(String name, List<Input> inputs, Options options) throws IOException {
        return new CsvDecoder(inputs, options, delimiter(name));
    }

    @Override
    public Encoder encoder(String name, Schema schema, Options options) {
        return new CsvEncoder(schema, options, delimiter(name));
    }

    private static String delimiter(String name) {
        return name.equals("tsv") ? "\t" : ",";
    }
}
