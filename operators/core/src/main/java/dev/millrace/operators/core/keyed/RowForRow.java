package dev.millrace.operators.core.keyed;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.StepContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A keyed step that adds columns to each row. Its shards see only the columns that they read and give only those that they
 * add, so the others are never copied.
 */
public final class RowForRow extends Sharded {
    private final int inputColumns;
    private final int[] shown;
    private final Deque<Batch> waiting = new ArrayDeque<>();
    private final Remainder first = new Remainder();

    /** The shards' context has the columns that they {@code read} as its input, and those that they add as its output. */
    public RowForRow(StepContext context, List<String> keys, Set<String> read, Function<StepContext, Shard> shards) {

        Schema input = context.inputs().getFirst();
        List<String> names = context.output().names();
        ShownContext narrow = new ShownContext(
                context,
                List.of(input.retain(read)),
                context.output().select(names.subList(input.size(), names.size())),
                ShownContext.isShare(context));
        super(narrow, keys, true, () -> shards.apply(narrow));
        inputColumns = input.size();
        shown = IntStream.concat(
                        IntStream.of(input.indexesOf(narrow.inputs().getFirst().names())),
                        narrow.isShare() ? IntStream.of(input.size()) : IntStream.empty())
                .toArray();
    }

    @Override
    public void accept(int input, Batch batch) {
        waiting.add(batch);
        super.accept(input, batch.viewColumns(shown));
    }

    /** The results of one batch are never merged with those of the next. */
    @Override
    public Outcome poll(long nowNs) {
        Batch results = super.poll(nowNs).good();
        if (first.rows() == 0) {
            first.hold(waiting.remove());
        }
        Batch rows = first.take(results.rows());
        Batch whole =
                rows.withColumns(Stream.concat(rows.columns().stream().limit(inputColumns), results.columns().stream())
                        .map(Column::share)
                        .toList());
        rows.release();
        results.release();
        return Outcome.of(whole);
    }

    @Override
    public void close() {
        super.close();
        first.clear();
        waiting.forEach(Batch::release);
    }
}
