package dev.millrace.operators.onnx;

import dev.millrace.engine.batch.BadRow;
import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.graph.StepContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How a model that is a stage of its own meets the stream: it takes hidden columns that the step before has made, and
 * its results stand in their place.
 */
record Attachment(List<String> inputs, SequencedMap<String, Type> outputs) {
    static final String HIDDEN = Schema.HIDDEN + "input ";

    Schema schema(Schema input) {
        SequencedMap<String, Type> columns = input.toMap();
        inputs.forEach(columns::remove);
        columns.putAll(outputs);
        return new Schema(columns);
    }

    Set<String> needs(Set<String> wanted) {
        return Stream.concat(wanted.stream().filter(name -> !outputs.containsKey(name)), inputs.stream())
                .collect(Collectors.toSet());
    }

    /** A view of a batch's columns that feed the model. */
    Batch inputsOf(Batch batch, StepContext context) {
        return batch.viewColumns(context.inputs().getFirst().indexesOf(inputs));
    }

    /** Borrows a batch, and takes over the results for its rows. The rows that failed, given with the reason, are bad. */
    Outcome attach(Batch batch, List<Column> results, Map<Integer, String> failures, StepContext context) {
        List<String> names = List.copyOf(outputs.keySet());
        Schema input = context.inputs().getFirst();
        Batch all = batch.withColumns(context.output().names().stream()
                .map(name -> outputs.containsKey(name)
                        ? results.get(names.indexOf(name))
                        : batch.column(input.indexOf(name)).share())
                .toList());
        if (failures.isEmpty()) {
            return Outcome.of(all);
        }
        List<Outcome.Gap> gaps = new ArrayList<>();
        new TreeMap<>(failures)
                .forEach((row, reason) ->
                        gaps.add(new Outcome.Gap(row - gaps.size(), reject(batch, row, reason, context))));
        int[] good = IntStream.range(0, batch.rows())
                .filter(row -> !failures.containsKey(row))
                .toArray();
        Outcome outcome = new Outcome(all.copyRows(context.pool(), good, good.length), gaps);
        all.release();
        return outcome;
    }

    BadRow reject(Batch batch, int row, String reason, StepContext context) {
        Map<String, Tensor> values = new LinkedHashMap<>();
        inputs.forEach(name -> values.put(
                name.substring(HIDDEN.length()),
                batch.column(context.inputs().getFirst().indexOf(name)).copyRow(row)));
        return batch.places().reject(row, context.label(), reason, values);
    }
}
