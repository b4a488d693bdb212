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
        long[] major = IntStream.range(0, ready.length)
                .mapToLong(i -> Words.read(majors[i] + next[i]))
                .toArray();
        long[] minor = IntStream.range(0, ready.length)
                .mapToLong(i -> Words.read(minors[i] + next[i]))
                .toArray();
        for (int room = context.batchRows(); room > 0; room--) {
            int best = 0;
            for (int i = 1; i < ready.length; i++) {
                // Which shard is next cannot be predicted, so the usual case is arithmetic. Minors are never negative.
                best += major[i] == major[best]
                        ? (i - best) & (int) ((minor[i] - minor[best]) >> 63)
                        : major[i] < major[best] ? i - best : 0;
            }
            if (major[best] > limit + (long) step * picks.size()) {
                break;
            }
            int row = next[best]++;
            picks.add(best, row);
            if (row + 1 == ends[best]) {
                break;
            }
            major[best] = Words.read(majors[best] + row + 1);
            minor[best] = Words.read(minors[best] + row + 1);
        }
        return next;
    }

    private static long[] origins(Remainder[] heads, int column) {
        return Picks.origins(
                Stream.of(heads).map(head -> head.batch().column(column)).toArray(Column[]::new));
    }
}
