package dev.millrace.operators.core.keyed;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.state.Words;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Merges batches that are each sorted by a major column and then by the minor one after it. */
final class Merger {
    private final StepContext context;
    private final int majorColumn;
    private final int keptColumns;
    private final Picks picks = new Picks();
    private final SortedRuns runs = new SortedRuns();

    Merger(StepContext context, int majorColumn, int keptColumns) {
        this.context = context;
        this.majorColumn = majorColumn;
        this.keptColumns = keptColumns;
    }

    /** Takes rows in order, until a batch runs out or a major passes the limit, which rises by a step with each row. */
    Batch merge(Remainder[] ready, long limit, int step) {
        if (ready.length == 1 && limit == Long.MAX_VALUE) {
            Batch alone = ready[0].take(context.batchRows());
            Batch kept = alone.viewColumns(IntStream.range(0, keptColumns).toArray());
            alone.release();
            return kept;
        }
        int[] next = pick(ready, limit, step);
        Batch merged =
                new Batch(picks.size(), picks.columns(context.pool(), keptColumns), picks.places(context.pool()));
        picks.clear();
        for (int i = 0; i < ready.length; i++) {
            ready[i].skip(next[i] - ready[i].next());
        }
        return merged;
    }

    /** Takes all rows, whose majors together count up without a gap, so that none need be compared. They lose their places. */
    Batch interleave(Remainder[] ready) {
        long[] majors = origins(ready, majorColumn);
        long first = LongStream.of(majors).map(Words::read).min().orElseThrow();
        picks.reserve(Stream.of(ready).mapToInt(Remainder::rows).sum());
        for (Remainder head : ready) {
            int source = picks.source(head.batch());
            for (int row = 0, rows = head.rows(); row < rows; row++) {
                picks.set((int) (Words.read(majors[source] + row) - first), source, row);
            }
        }
        Batch merged = new Batch(picks.size(), picks.columns(context.pool(), keptColumns), Places.counting("row", 0));
        picks.clear();
        Stream.of(ready).forEach(Remainder::clear);
        return merged;
    }

    /** Gives how far each batch has been used. */
    private int[] pick(Remainder[] ready, long limit, int step) {
        Stream.of(ready).forEach(head -> picks.source(head.batch()));
        long[] majors = origins(ready, majorColumn);
        long[] minors = origins(ready, majorColumn + 1);
        int[] next = Stream.of(ready).mapToInt(Remainder::next).toArray();
        int[] ends = Stream.of(ready).mapToInt(head -> head.batch().rows()).toArray();
        int[] stops = new int[ready.length];
        boolean goesOn = true;
        while (goesOn) {
            runs.clear();
            for (int i = 0; i < ready.length; i++) {
                stops[i] = Math.min(ends[i], next[i] + Math.min(Words.STRIDE, context.batchRows()));
                runs.add(majors[i], minors[i], next[i], stops[i]);
            }
            runs.merge();
            int spent = pickMerged(next, stops, limit, step);
            goesOn = spent >= 0 && next[spent] < ends[spent];
        }
        return next;
    }

    /** Gives the run that reached its stop, after which rows that were not merged may be next, or else -1. */
    private int pickMerged(int[] next, int[] stops, long limit, int step) {
        for (int position = 0, most = context.batchRows();
                picks.size() < most && runs.major(position) <= limit + (long) step * picks.size();
                position++) {
            int run = runs.run(position);
            int row = runs.row(position);
            picks.add(run, row);
            next[run] = row + 1;
            if (row + 1 == stops[run]) {
                return run;
            }
        }
        return -1;
    }

    private static long[] origins(Remainder[] heads, int column) {
        return Picks.origins(
                Stream.of(heads).map(head -> head.batch().column(column)).toArray(Column[]::new));
    }
}
