package dev.millrace.operators.core.match;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.batch.Sieve;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.graph.TransformStep;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Copies the table's columns for each row.
 *
 * @param renamed what each column of the table, other than the keys, is called in the result
 */
public record LookupStep(
        Table table, Map<String, String> renamed, boolean keepsUnmatched, Map<String, String> doubtfulText)
        implements TransformStep {
    /** This step, and those that fill in and arrange its columns. Of the options, it reads {@code fill}. */
    public static List<Step> around(Table table, Map<String, String> doubtfulText, Schema input, Options options) {
        RightSide added = new RightSide(input, table.schema, table.keys);
        Map<String, String> doubts = doubtfulText.entrySet().stream()
                .filter(doubt -> added.renamed().containsKey(doubt.getKey()))
                .collect(Collectors.toMap(
                        doubt -> requireNonNull(added.renamed().get(doubt.getKey())), Map.Entry::getValue));
        List<Step> steps =
                new ArrayList<>(List.of(new LookupStep(table, added.renamed(), options.has("fill"), doubts)));
        if (options.has("fill")) {
            steps.addAll(added.filling(fills(options, added.renamed().keySet()), "give them a 'fill'"));
        }
        steps.add(added.selection());
        return steps;
    }

    /** A plain value is the fill of every column. */
    private static Options fills(Options options, Set<String> columns) {
        Object fill = options.value("fill");
        return fill instanceof Map
                ? options.nested("fill")
                : Options.of(columns.stream().collect(Collectors.toMap(name -> name, _ -> fill)));
    }

    @Override
    public Schema schema(List<Schema> inputs) {
        SequencedMap<String, Type> columns = inputs.getFirst().toMap();
        renamed.forEach((name, result) -> columns.put(result, table.schema.type(name)));
        columns.put(RightSide.MATCHED, Type.of(DType.BOOL));
        return new Schema(columns);
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return Step.union(wanted, table.keys);
    }

    @Override
    public Outcome apply(Batch batch, StepContext context) {
        Schema input = context.inputs().getFirst();
        int[] found = table.find(input, batch);
        byte[] hits = new byte[found.length];
        int misses = 0;
        for (int row = 0; row < found.length; row++) {
            hits[row] = (byte) (found[row] == table.blankRow() ? 0 : 1);
            misses += 1 - hits[row];
        }
        Column matched = Column.allocate(context.pool(), Type.of(DType.BOOL), found.length);
        matched.data().copyFrom(MemorySegment.ofArray(hits));
        Batch joined = batch.withColumns(Stream.of(
                        batch.columns().stream().map(Column::share),
                        renamed.keySet().stream()
                                .map(name -> table.column(name).copyRows(context.pool(), found, found.length)),
                        Stream.of(matched))
                .flatMap(columns -> columns)
                .toList());
        if (keepsUnmatched || misses == 0) {
            return Outcome.of(joined);
        }
        String problem = "its key is not in " + table.name + "; add it there, or give the lookup a 'fill'";
        // The table's columns are left out of the report, as they hold nothing.
        Outcome sifted =
                Sieve.sift(joined, input, matched, context.label(), context.pool(), hit -> hit == 0 ? problem : null);
        joined.release();
        return sifted;
    }
}
