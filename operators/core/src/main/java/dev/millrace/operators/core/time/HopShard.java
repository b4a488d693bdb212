package dev.millrace.operators.core.time;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.device.Steps;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.state.KeyTable;
import dev.millrace.engine.state.Words;
import dev.millrace.operators.core.aggregate.Accumulators;
import dev.millrace.operators.core.keyed.Longs;
import dev.millrace.operators.core.keyed.Ordering;
import dev.millrace.operators.core.keyed.Portion;
import dev.millrace.operators.core.keyed.Shard;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tumbling and hopping windows. A row is added once, to the entry of its key in its pane. A window that is one pane is
 * read straight from those entries; any other is first merged from its panes into spare entries at the end.
 */
final class HopShard implements Shard {
    private record Chain(long pane, int first) {}

    private final Hops hops;
    private final StepContext context;
    private final int timeColumn;
    private final KeyTable entries;
    private final Accumulators totals;
    private final Words firstArrivals;
    private final Panes panes;

    /** The complete panes that the window being emitted, and later ones, cover. */
    private final Deque<Chain> covered = new ArrayDeque<>();

    private final KeyTable windowKeys;
    private final Words windowArrivals;
    private final WindowRows out;
    private long[] paneOfRow = new long[0];
    private long watermark = Long.MIN_VALUE;

    /** Every window that starts before this has been emitted. */
    private long nextStart = Long.MIN_VALUE;

    private long start;
    private int run = Panes.END;
    private int sentOfRun;
    private int[] mergedOrder = new int[0];
    private int mergedSent;
    private int retired;

    HopShard(WindowStep step, Hops hops, StepContext context) {
        this.hops = hops;
        this.context = context;
        Schema input = context.inputs().getFirst();
        timeColumn = input.indexOf(Schema.TIME);
        entries = new KeyTable(context.pool(), input, step.keys());
        totals = new Accumulators(step.aggregates(), context);
        firstArrivals = new Words(context.pool());
        panes = new Panes(context.pool());
        windowKeys = new KeyTable(context.pool(), input, step.keys());
        windowArrivals = new Words(context.pool());
        out = new WindowRows(context);
    }

    @Override
    public void accept(int input, Portion own) {
        Column times = own.whole().column(timeColumn);
        long time = Longs.get(times, 0);
        long pane = hops.paneStart(time);
        boolean inOnePane = Longs.areWithin(times, pane, hops.paneEnd(pane));
        if (inOnePane) {
            admit(time, own.size());
        }
        Batch rows = own.copyBare(inOnePane && !totals.readsTime() ? timeColumn : Portion.NO_COLUMN);
        int known = entries.size();
        int[] entryOfRow = entries.resolve(rows, inOnePane ? new long[] {pane} : panesOf(rows));
        noteArrivals(known, entryOfRow, own);
        chain(known);
        totals.growTo(entries.size());
        totals.add(rows, entryOfRow);
        rows.release();
    }

    /** Notes the row with which each new entry began. */
    private void noteArrivals(int known, int[] entryOfRow, Portion own) {
        firstArrivals.reserve(entries.size());
        long origin = firstArrivals.origin();
        // Whether a row is the first of its entry cannot be predicted, so that is arithmetic.
        for (int row = 0, entry = known, end = entries.size(); entry < end; row++) {
            Words.write(origin + entry, own.arrival(row));
            entry += (entry - 1 - entryOfRow[row]) >>> (Integer.SIZE - 1);
        }
    }

    /** Gives the entries from one on to their panes. */
    private void chain(int from) {
        for (int entry = from, end = entries.size(); entry < end; entry++) {
            if (entry + 1 == end || entries.scope(entry + 1) != entries.scope(entry)) {
                panes.extend(entries.scope(entry), entry + 1);
            }
        }
    }

    private long[] panesOf(Batch rows) {
        if (paneOfRow.length < rows.rows()) {
            paneOfRow = new long[rows.rows()];
        }
        MemorySegment.copy(rows.column(timeColumn).data(), JAVA_LONG_UNALIGNED, 0, paneOfRow, 0, rows.rows());
        for (int from = 0, to; from < rows.rows(); from = to) {
            long time = paneOfRow[from];
            long pane = hops.paneStart(time);
            to = roundDown(paneOfRow, from, rows.rows(), pane, hops.paneEnd(pane));
            admit(time, to - from);
        }
        return paneOfRow;
    }

    /** Checks some rows that lie in the pane of a time. */
    private void admit(long time, int rows) {
        WindowRows.checkRange(time, hops.sizeNs());
        if (hops.end(hops.lastStart(time)) <= time) {
            context.count("rows between windows", rows);
        }
    }

    /** Replaces times with their pane's start, up to the first that lies in another pane. */
    private static int roundDown(long[] times, int from, int count, long start, long end) {
        int row = from;
        do {
            times[row++] = start;
        } while (row < count && times[row] >= start && times[row] < end);
        return row;
    }

    @Override
    public void advance(long reached) {
        watermark = reached;
    }

    @Override
    public @Nullable Batch next() {
        Batch batch = hops.areApart() ? nextOfSinglePanes() : nextOfMergedPanes();
        if (batch == null && retired > 0 && retired >= entries.size() / 2) {
            sweep();
        }
        return batch;
    }

    private @Nullable Batch nextOfSinglePanes() {
        while (out.room() > 0 && (run != Panes.END || openPane())) {
            int from = panes.start(run) + sentOfRun;
            int count = Math.min(out.room(), panes.end(run) - from);
            if (start == hops.lastStart(start)) {
                out.addRun(from, count, start, hops.end(start), firstArrivals);
            }
            retired += count;
            sentOfRun += count;
            if (from + count == panes.end(run)) {
                run = panes.next(run);
                sentOfRun = 0;
            }
        }
        return out.take(entries, totals);
    }

    private boolean openPane() {
        boolean complete = !panes.isEmpty() && hops.paneEnd(panes.firstPane()) <= watermark;
        if (complete) {
            start = panes.firstPane();
            nextStart = start + 1;
            run = panes.takeFirst();
        }
        return complete;
    }

    /** Several small windows share a batch: the keys of each are numbered in its own scope. */
    private @Nullable Batch nextOfMergedPanes() {
        if (mergedSent == mergedOrder.length) {
            if (windowKeys.size() > 0) {
                windowKeys.retain(new int[0]);
            }
            mergedOrder = new int[0];
            mergedSent = 0;
            while (windowKeys.size() < context.batchRows() && openWindow()) {
                mergeWindow();
            }
            mergedOrder = orderMerged();
        }
        for (; mergedSent < mergedOrder.length && out.room() > 0; mergedSent++) {
            int key = mergedOrder[mergedSent];
            out.add(
                    key,
                    entries.size() + key,
                    windowKeys.scope(key),
                    hops.end(windowKeys.scope(key)),
                    windowArrivals.get(key));
        }
        Batch batch = out.take(windowKeys, totals);
        if (mergedSent == mergedOrder.length) {
            totals.truncate(entries.size());
        }
        return batch;
    }

    /** Moves to the next window that holds rows, if it is complete. */
    private boolean openWindow() {
        while (!covered.isEmpty() && covered.getFirst().pane() < nextStart) {
            for (int old = covered.removeFirst().first(); old != Panes.END; old = panes.next(old)) {
                retired += panes.end(old) - panes.start(old);
            }
        }
        if (covered.isEmpty() && panes.isEmpty()) {
            return false;
        }
        start = Math.max(
                nextStart,
                hops.firstStartEndingAfter(
                        covered.isEmpty()
                                ? panes.firstPane()
                                : covered.getFirst().pane()));
        if (hops.end(start) > watermark) {
            return false;
        }
        while (!panes.isEmpty() && panes.firstPane() < hops.end(start)) {
            covered.add(new Chain(panes.firstPane(), panes.takeFirst()));
        }
        nextStart = start + hops.everyNs();
        return true;
    }

    private void mergeWindow() {
        int[] sources = new int[Math.min(Words.STRIDE, Steps.MOST)];
        int count = 0;
        for (Chain chain : covered) {
            for (int part = chain.first(); part != Panes.END; part = panes.next(part)) {
                for (int entry = panes.start(part), end = panes.end(part); entry < end; entry++) {
                    sources[count++] = entry;
                    if (count == sources.length) {
                        merge(sources, count);
                        count = 0;
                    }
                }
            }
        }
        merge(sources, count);
    }

    private void merge(int[] sources, int count) {
        int known = windowKeys.size();
        int[] targets = windowKeys.resolve(entries, sources, count, start);
        windowArrivals.reserve(windowKeys.size());
        for (int i = 0; i < count; i++) {
            int key = targets[i];
            long arrival = firstArrivals.get(sources[i]);
            windowArrivals.set(key, key == known ? arrival : Math.min(windowArrivals.get(key), arrival));
            known += key == known ? 1 : 0;
            targets[i] += entries.size();
        }
        totals.growTo(entries.size() + windowKeys.size());
        totals.merge(targets, sources, count);
    }

    /** The merged entries lie window by window, and within each are put in the order that they were opened. */
    private int[] orderMerged() {
        int[] order = IntStream.range(0, windowKeys.size()).toArray();
        for (int from = 0, to = 0; from < order.length; from = to) {
            while (to < order.length && windowKeys.scope(to) == windowKeys.scope(from)) {
                to++;
            }
            Ordering.sort(order, from, to, windowArrivals::get);
        }
        return order;
    }

    private void sweep() {
        int[] kept = panes.entries(entry -> entries.scope(entry) >= nextStart);
        entries.retain(kept);
        totals.retain(kept);
        firstArrivals.retain(kept, 1);
        panes.clear();
        covered.clear();
        chain(0);
        retired = 0;
    }

    @Override
    public void persist(State state) {
        entries.persist(state);
        totals.persist(state);
        firstArrivals.persist(state, entries.size());
        watermark = state.keep(watermark);
        nextStart = state.keep(nextStart);
        if (state.isRestoring()) {
            chain(0);
            sweep();
        }
    }

    @Override
    public void close() {
        entries.close();
        totals.close();
        firstArrivals.close();
        panes.close();
        windowKeys.close();
        windowArrivals.close();
    }
}
