package dev.millrace.operators.files.text;

import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.BatchOutput;
import dev.millrace.engine.graph.RowOutput;
import dev.millrace.engine.io.Format;
import dev.millrace.engine.io.Input;
import dev.millrace.engine.io.ParallelDecoding;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Reads JSON Lines. The columns are the keys in the order that they first come, and an absent key is missing. */
final class JsonLinesDecoder implements Format.Decoder {
    private final List<TextColumn> columns = new ArrayList<>();
    private final Schema schema;
    private final Map<String, String> doubtfulText;

    JsonLinesDecoder(List<Input> inputs, Options options) throws IOException {
        SequencedMap<String, TextColumn> declared = TextColumn.declared(options);
        Map<String, JsonGuess> guesses = new LinkedHashMap<>();
        long objects = 0;
        for (Input input : inputs) {
            if (input.isRepeatable()) {
                objects += input.named(_ -> new JsonSurvey(input, declared, guesses).run());
            } else if (declared.isEmpty()) {
                throw new PipelineException(
                        input.name() + " cannot be read twice to infer types; give a 'schema' for every key");
            }
        }
        for (Map.Entry<String, JsonGuess> key : guesses.entrySet()) {
            TextColumn column = declared.remove(key.getKey());
            columns.add(
                    column == null ? TextColumn.of(key.getKey(), key.getValue().type(objects), options) : column);
        }
        if (objects > 0 && !declared.isEmpty()) {
            throw new PipelineException("no line has a key of the schema: "
                    + Messages.unknown("key", declared.sequencedKeySet().getFirst(), guesses.keySet())
                            .getMessage());
        }
        columns.addAll(declared.values());
        schema = TextColumn.schema(columns);
        doubtfulText = Likeness.doubtfulText(
                schema,
                guesses.entrySet().stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, key -> key.getValue().likeness)));
    }

    @Override
    public Map<String, String> doubtfulText() {
        return doubtfulText;
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public void read(Input input, BatchOutput out) throws IOException {
        out.rows().place(input.name() + " line");
        try (InputStream bytes = input.open(out::flush);
                ParallelDecoding lanes = new ParallelDecoding(out)) {
            LineBlocks blocks = new LineBlocks(bytes, null, lanes.rowsPerPiece());
            if (input.isRepeatable()) {
                blocks.parseOn(lanes, (block, to) -> read(new JsonLines(block), to));
            }
            read(new JsonLines(blocks.rest(), blocks.linesAbove()), out);
        }
    }

    private void read(JsonLines lines, RowOutput out) throws IOException {
        RowReader row = new RowReader(out.rows());
        while (lines.next()) {
            if (lines.isBlank()) {
                out.context().count("blank rows skipped", 1);
                continue;
            }
            String problem = row.readUsual(lines) ? null : row.read(lines);
            if (problem == null) {
                out.endRows(1, lines.line());
            } else {
                out.reject(lines.line(), problem, lines.text());
            }
        }
    }

    private final class RowReader implements JsonLines.Field {
        private final BatchBuilder batch;
        private final CellReader cells = new CellReader();
        private final Chars text = new Chars();
        private final BitSet given = new BitSet();
        private final UsualObject usual =
                new UsualObject(columns.stream().map(TextColumn::usualKey).toList());

        RowReader(BatchBuilder batch) {
            this.batch = batch;
        }

        boolean readUsual(JsonLines lines) {
            boolean fits = lines.read(usual);
            for (int column = 0, at = 0; fits && column < columns.size(); column++) {
                TextColumn target = columns.get(column);
                for (int i = 0, size = target.type().size(); fits && i < size; i++) {
                    fits = CellReader.store(
                            usual.values[at++],
                            lines.bytes(),
                            target,
                            batch.column(column),
                            (long) batch.rows() * size + i);
                }
            }
            return fits;
        }

        @Nullable
        String read(JsonLines lines) throws IOException {
            given.clear();
            String problem = lines.parse(this);
            for (int column = given.nextClearBit(0);
                    column < columns.size() && problem == null;
                    column = given.nextClearBit(column + 1)) {
                problem = missing(column);
            }
            return problem;
        }

        @Override
        public @Nullable String read(String name, JsonParser value) {
            if (!schema.has(name)) {
                // An inner object may be null, and nothing is lost with it.
                return value.currentToken() == JsonToken.VALUE_NULL
                        ? null
                        : "the key " + Messages.quote(name) + " is not in the schema";
            }
            int column = schema.indexOf(name);
            if (given.get(column)) {
                return "the key " + Messages.quote(name) + " comes twice";
            }
            given.set(column);
            return value.currentToken() == JsonToken.VALUE_NULL
                    ? missing(column)
                    : entries(value, column, 0, batch.rows());
        }

        /** Reads the entry at a row-major index among those of one depth. */
        private @Nullable String entries(JsonParser value, int column, int depth, long index) {
            TextColumn target = columns.get(column);
            Shape shape = target.type().shape();
            if (depth == shape.rank() && value.currentToken().isScalarValue()) {
                return cells.read(JsonLines.scalar(value, text), target, batch.column(column), index);
            }
            boolean fits = depth < shape.rank() && value.currentToken() == JsonToken.START_ARRAY;
            for (int i = 0; fits && i < shape.dim(depth); i++) {
                fits = value.nextToken() != JsonToken.END_ARRAY;
                String problem = fits ? entries(value, column, depth + 1, index * shape.dim(depth) + i) : null;
                if (problem != null) {
                    return problem;
                }
            }
            return fits && value.nextToken() == JsonToken.END_ARRAY
                    ? null
                    : Messages.quote(target.name()) + " does not have the shape of " + target.type();
        }

        private @Nullable String missing(int column) {
            int size = columns.get(column).type().size();
            String problem = null;
            for (int i = 0; i < size && problem == null; i++) {
                problem = cells.read(
                        text.view(text.array, 0, 0),
                        columns.get(column),
                        batch.column(column),
                        (long) batch.rows() * size + i);
            }
            return problem;
        }
    }
}
