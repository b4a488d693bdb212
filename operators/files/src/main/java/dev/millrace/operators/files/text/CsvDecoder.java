package dev.millrace.operators.files.text;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.BatchOutput;
import dev.millrace.engine.io.Format;
import dev.millrace.engine.io.Input;
import dev.millrace.engine.io.ParallelDecoding;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads CSV inputs that have the same columns, in any order. Types that the schema leaves open come from every row. */
final class CsvDecoder implements Format.Decoder {
    /** With a full schema, this many rows of a file are looked at to find its decimal mark. */
    private static final int ROWS_FOR_DECIMAL = 1000;

    private final Map<Input, CsvFile> files = new LinkedHashMap<>();
    private final List<TextColumn> columns;
    private final Schema schema;
    private final Map<String, String> doubtfulText;

    CsvDecoder(List<Input> inputs, Options options, String fallbackDelimiter) throws IOException {
        SequencedMap<String, TextColumn> declared = TextColumn.declared(options);
        if (declared.isEmpty() && !options.flag("header", true)) {
            throw new PipelineException("with header: false, 'schema' must list every column in order");
        }
        for (Input input : inputs) {
            files.put(input, input.named(_ -> new CsvFile(input, options, fallbackDelimiter, declared)));
        }
        CsvFile first = file(inputs.getFirst());
        List<String> names = List.copyOf(first.cells.keySet());
        List<String> open =
                names.stream().filter(name -> !declared.containsKey(name)).toList();
        Numbers numbers = new Numbers();
        List<CsvGuess> guesses = names.stream()
                .map(name -> new CsvGuess(numbers, declared.containsKey(name)))
                .toList();
        for (CsvFile file : files.values()) {
            if (!file.cells.keySet().equals(first.cells.keySet())) {
                throw new PipelineException(file.input.name() + " has the columns " + Messages.list(file.cells.keySet())
                        + ", but " + first.input.name() + " has " + Messages.list(names));
            }
            if (file.input.isRepeatable()) {
                long rows = open.isEmpty() ? ROWS_FOR_DECIMAL : Long.MAX_VALUE;
                file.input.named(_ -> new CsvSurvey(file, names, guesses, declared, rows).run());
            } else if (!open.isEmpty()) {
                throw new PipelineException(file.input.name()
                        + " cannot be read twice to infer types; give a 'schema' for " + Messages.list(open));
            }
        }
        Set<Decimal> shown =
                guesses.stream().flatMap(guess -> guess.evidence().stream()).collect(Collectors.toSet());
        columns = IntStream.range(0, names.size())
                .mapToObj(i -> {
                    Decimal decimal = decimal(options, guesses.get(i), shown, first.dialect.delimiter());
                    TextColumn column = declared.get(names.get(i));
                    return (column == null
                                    ? TextColumn.of(
                                            names.get(i), Type.of(guesses.get(i).type(decimal)), options)
                                    : column)
                            .with(decimal);
                })
                .toList();
        schema = TextColumn.schema(columns);
        doubtfulText = Likeness.doubtfulText(
                schema,
                open.stream()
                        .collect(Collectors.toMap(name -> name, name -> guesses.get(schema.indexOf(name)).likeness)));
    }

    /** The user's word counts first, then the column's own cells, then those of the other columns. */
    private static Decimal decimal(Options options, CsvGuess guess, Set<Decimal> shown, String delimiter) {
        if (options.has("decimal")) {
            return switch (options.text("decimal")) {
                case "." -> Decimal.POINT;
                case "," -> Decimal.COMMA;
                default ->
                    throw new PipelineException(
                            "'decimal' must be '.' or ',', not " + Messages.quote(options.text("decimal")));
            };
        }
        if (shown.size() == 1 || (shown.size() > 1 && delimiter.equals(","))) {
            return shown.contains(Decimal.POINT) ? Decimal.POINT : Decimal.COMMA;
        }
        return guess.evidence()
                .orElse(delimiter.equals(";") || !shown.isEmpty() ? Decimal.UNKNOWN : Decimal.LIKELY_POINT);
    }

    private CsvFile file(Input input) {
        return requireNonNull(files.get(input));
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public Map<String, String> doubtfulText() {
        return doubtfulText;
    }

    @Override
    public void read(Input input, BatchOutput out) throws IOException {
        CsvFile file = file(input);
        out.rows().place(input.name() + " line");
        try (InputStream bytes = input.open(out::flush);
                ParallelDecoding lanes = new ParallelDecoding(out)) {
            LineBlocks blocks = file.dialect.blocks(bytes, lanes.rowsPerPiece());
            Spelling[] spellings =
                    file.spellings(name -> columns.get(schema.indexOf(name)).spelling());
            if (file.isCuttable()) {
                blocks.parseOn(
                        lanes,
                        (block, to) -> file.forEachRow(
                                file.dialect.rows(input.name(), block, spellings), new CsvColumns(file, columns, to)));
            }
            file.forEachRow(
                    file.dialect.rows(input.name(), blocks.rest(), blocks.linesAbove()),
                    new CsvColumns(file, columns, out));
        }
    }
}
