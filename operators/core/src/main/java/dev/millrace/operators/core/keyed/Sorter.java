package dev.millrace.operators.core.keyed;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.StepContext;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Puts a shard's input in event-time order, with ties in order of arrival. Each batch is kept as a sorted run, and the
 * runs are merged as time passes.
 */
public final class Sorter implements AutoCloseable {
    private final class Run implements Comparable<Run> {
        final Batch rows;
        final int ordinal = runsMade++;
        int next;
        long time;

        /** Its number among the sources of the batch being picked, or -1. */
        int source = -1;

        Run(Batch rows) {
            this.rows = rows;
            time = Longs.get(rows.column(timeColumn), 0);
        }

        /** An earlier run came earlier as a whole. */
        @Override
        public int compareTo(Run other) {
            return time != other.time ? Long.compare(time, other.time) : Integer.signum(ordinal - other.ordinal);
        }
    }

    private final StepContext context;
    private final int timeColumn;
    private final PriorityQueue<Run> runs = new PriorityQueue<>();
    private final Picks picks = new Picks();
    private int runsMade;

    public Sorter(StepContext context, Schema input) {
        this.context = context;
        timeColumn = input.indexOf(Schema.TIME);
    }

    /** Takes over a batch. */
    public void add(Batch rows) {
        int source = picks.source(rows);
        for (int row : Ordering.of(Longs.toArray(rows.column(timeColumn)))) {
            picks.add(source, row);
        }
        runs.add(new Run(takePicks(rows.columns().size())));
        rows.release();
    }

    /** The next rows whose time is at most this, or null. */
    public @Nullable Batch next(long latest) {
        List<Run> touched = new ArrayList<>();
        for (Run run = runs.peek();
                run != null && run.time <= latest && picks.size() < context.batchRows();
                run = runs.peek()) {
            runs.remove();
            if (run.source < 0) {
                run.source = picks.source(run.rows);
                touched.add(run);
            }
            if (pickFrom(run, runs.peek(), latest)) {
                runs.add(run);
            }
        }
        Batch sorted = touched.isEmpty()
                ? null
                : takePicks(touched.getFirst().rows.columns().size());
        for (Run run : touched) {
            run.source = -1;
            if (run.next == run.rows.rows()) {
                run.rows.release();
            }
        }
        return sorted;
    }

    /** Picks rows for as long as a run is ahead of its rival, and says whether it has more. */
    private boolean pickFrom(Run run, @Nullable Run rival, long latest) {
        Column times = run.rows.column(timeColumn);
        do {
            picks.add(run.source, run.next++);
            if (run.next == run.rows.rows()) {
                return false;
            }
            run.time = Longs.get(times, run.next);
        } while (run.time <= latest
                && picks.size() < context.batchRows()
                && (rival == null || run.compareTo(rival) < 0));
        return true;
    }

    private Batch takePicks(int columns) {
        Batch batch = new Batch(picks.size(), picks.columns(context.pool(), columns), Places.counting("row", 0));
        picks.clear();
        return batch;
    }

    public void persist(State state) {
        List<Batch> left = runs.stream()
                .sorted((a, b) -> Integer.signum(a.ordinal - b.ordinal))
                .map(run -> run.rows.view(run.next, run.rows.rows() - run.next))
                .toList();
        List<Batch> kept = state.keep(left, context.pool());
        kept.forEach(state.isRestoring() ? rows -> runs.add(new Run(rows)) : Batch::release);
    }

    @Override
    public void close() {
        runs.forEach(run -> run.rows.release());
        runs.clear();
    }
}
