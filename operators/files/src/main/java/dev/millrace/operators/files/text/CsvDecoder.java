package dev.millrace.operators.files.text;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.BatchOutput;
import dev.millrace.engine.graph.RowOutput;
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
                file.input.named(_ ->
                        observe(file, names, guesses, declared, open.isEmpty() ? ROWS_FOR_DECIMAL : Long.MAX_VALUE));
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
    }

    private static long observe(
            CsvFile file, List<String> names, List<CsvGuess> guesses, Map<String, TextColumn> declared, long mostRows)
            throws IOException {
        int[][] cells = names.stream()
                .map(name -> declared.containsKey(name)
                                && !requireNonNull(declared.get(name))
                                        .type()
                                        .element()
                                        .isNumeric()
                        ? new int[0]
                        : requireNonNull(file.cells.get(name)))
                .toArray(int[][]::new);
        long[] seen = {0};
        Spelling[] spellings = file.spellings(_ -> Spelling.OTHER);
        file.scan(spellings, rows -> {
            for (int column = 0; column < cells.length && (column > 0 || file.checkWidth(rows) == null); column++) {
                for (int cell : cells[column]) {
                    if (rows.isRead(cell)) {
                        guesses.get(column).observeUsual(rows.value(cell));
                    } else {
                        guesses.get(column).observe(rows.cell(cell), rows);
                        spellings[cell] = guesses.get(column).usual();
                    }
                }
            }
            return ++seen[0] < mostRows;
        });
        return seen[0];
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
    public void read(Input input, BatchOutput out) throws IOException {
        CsvFile file = file(input);
        out.rows().place(input.name() + " line");
        try (InputStream bytes = input.open(out::flush);
                ParallelDecoding lanes = new ParallelDecoding(out)) {
            LineBlocks blocks = file.dialect.blocks(bytes, lanes.rowsPerPiece());
            Spelling[] spellings =
                    file.spellings(name -> columns.get(schema.indexOf(name)).spelling());
            if (file.isCuttable()) {
                blocks.parseOn(lanes, (block, to) -> read(file, file.dialect.rows(input.name(), block, spellings), to));
            }
            read(file, file.dialect.rows(input.name(), blocks.rest(), blocks.linesAbove()), out);
        }
    }

    private void read(CsvFile file, CsvRows text, RowOutput out) throws IOException {
        int[][] cells = columns.stream()
                .map(column -> requireNonNull(file.cells.get(column.name())))
                .toArray(int[][]::new);
        TextColumn[] kinds = columns.toArray(TextColumn[]::new);
        CellReader reader = new CellReader();
        BatchBuilder batch = out.rows();
        file.forEachRow(text, kind -> out.context().count(kind, 1), rows -> {
            String problem = file.checkWidth(rows);
            for (int column = 0; column < cells.length && problem == null; column++) {
                int[] own = cells[column];
                for (int i = 0; i < own.length && problem == null; i++) {
                    long index = (long) batch.rows() * own.length + i;
                    if (!rows.isRead(own[i])
                            || !CellReader.store(
                                    rows.value(own[i]), rows.memory(), kinds[column], batch.column(column), index)) {
                        problem = reader.read(rows.cell(own[i]), kinds[column], batch.column(column), index);
                    }
                }
            }
            if (problem == null) {
                out.endRows(1, rows.line());
            } else {
                out.reject(rows.line(), problem, rows.text());
            }
            return true;
        });
    }
}
