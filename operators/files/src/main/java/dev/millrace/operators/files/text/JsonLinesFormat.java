package dev.millrace.operators.files.text;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.io.Format;
import dev.millrace.engine.io.Input;
import java.io.IOException;
import java.util.List;

/** One JSON object on each line. */
public final class JsonLinesFormat implements Format {
    @Override
    public List<String> names() {
        return List.of("jsonl", "ndjson");
    }

    @Override
    public List<String> readOptions() {
        return List.of("schema", "zone");
    }

    @Override
    public boolean appends() {
        return true;
    }

    @Override
    public Decoder decoder(String name, List<Input> inputs, Options options) throws IOException {
        return new JsonLinesDecoder(inputs, options);
    }

    @Override
    public Encoder encoder(String name, Schema schema, Options options) {
        return new JsonLinesEncoder(schema);
    }
}
