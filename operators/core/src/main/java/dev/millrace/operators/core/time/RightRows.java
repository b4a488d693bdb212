package dev.millrace.operators.core.time;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.state.KeyTable;
import dev.millrace.engine.state.Keys;
import dev.millrace.engine.state.Words;
import dev.millrace.operators.core.keyed.Longs;
import dev.millrace.operators.core.keyed.Picks;
import dev.millrace.operators.core.keyed.Sorter;
import dev.millrace.operators.core.keyed.Sweeps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The right side of a join. Its rows are linked in as time allows, each to the one before it under its key, so walking
 * back from a key's newest row finds just the matches. A row is known by its block's number and its index there.
 */
final class RightRows implements AutoCloseable {
    static final long NONE = -1;

    /** Rows in time order, and for each the one before it. */
    private static final class Block {
        final Batch rows;
        final Column times;
        final Column earlier;
        final long latest;
        long pickRound = -1;
        int source;

        Block(Batch rows, Column times, Column earlier, long latest) {
            this.rows = rows;
            this.times = times;
            this.earlier = earlier;
            this.latest = latest;
        }

        void release() {
            rows.release();
            earlier.release();
        }
    }

    private final StepContext context;
    private final int timeColumn;
    private final boolean onlyNewest;
    private final Sorter sorter;
    private final Keys keyColumns;
    private final KeyTable keys;
    private final Words newest;
    private final Sweeps sweeps = new Sweeps();

    /** Those before {@link #firstLive} have been released. */
    private final List<Block> blocks = new ArrayList<>();

    private long firstNumber;
    private int firstLive;
    private long rowsHeld;
    private int knownKeys;

    /** The keys of the last block's rows, of which so many have been linked. */
    private int[] keyOfRow = new int[0];

    private int linked;
    private long pickRound;

    /** With {@code onlyNewest}, no more than a key's newest row is ever asked for. */
    RightRows(StepContext context, List<String> keyNames, boolean onlyNewest) {
        this.context = context;
        this.onlyNewest = onlyNewest;
        Schema input = context.inputs().get(1);
        timeColumn = input.indexOf(Schema.TIME);
        sorter = new Sorter(context, input);
        keyColumns = new Keys(input, keyNames);
        keys = new KeyTable(context.pool(), input, keyNames);
        newest = new Words(context.pool());
    }

    void add(Batch rows) {
        sorter.add(rows);
    }

    /** The key of each row of either side. They hold until the next {@link #forgetBefore}. */
    int[] resolve(Keys columns, Batch rows) {
        int[] entries = Arrays.copyOf(keys.resolve(columns, rows), rows.rows());
        for (; knownKeys < keys.size(); knownKeys++) {
            newest.put(knownKeys, NONE);
        }
        newest.fetch(entries, 0, entries.length, 1);
        return entries;
    }

    /** Links the rows up to a time. Rows up to {@code complete} may be taken from the sorter to that end. */
    void linkUpTo(long time, long complete) {
        while (linked < keyOfRow.length || takeBlock(complete)) {
            Block block = blocks.getLast();
            long number = firstNumber + blocks.size() - 1;
            for (; linked < keyOfRow.length; linked++) {

                if (Longs.get(block.times, linked) > time) {
                    return;
                }
                block.earlier.data().setAtIndex(JAVA_LONG_UNALIGNED, linked, newest.get(keyOfRow[linked]));
                newest.set(keyOfRow[linked], number << Integer.SIZE | linked);
            }
        }
    }

    private boolean takeBlock(long complete) {
        Batch rows = sorter.next(complete);
        if (rows != null) {
            append(rows, Longs.get(rows.column(timeColumn), rows.rows() - 1));
            keyOfRow = resolve(keyColumns, rows);
            linked = 0;
        }
        return rows != null;
    }

    private void append(Batch rows, long latest) {
        blocks.add(new Block(
                rows,
                rows.column(timeColumn),
                Longs.column(context.pool(), DType.I64, rows.rows(), _ -> NONE),
                latest));
        rowsHeld += rows.rows();
    }

    /** A key's newest linked row, if it is no earlier than a time. */
    long newest(int key, long earliest) {
        return within(newest.get(key), earliest);
    }

    /** The row before another under its key, if it is no earlier than a time. */
    long before(long row, long earliest) {
        return within(Longs.get(block(row).earlier, (int) row), earliest);
    }

    private long within(long row, long earliest) {
        return row >> Integer.SIZE >= firstNumber + firstLive && Longs.get(block(row).times, (int) row) >= earliest
                ? row
                : NONE;
    }

    private Block block(long row) {
        return blocks.get((int) ((row >> Integer.SIZE) - firstNumber));
    }

    void pick(long row, Picks picks) {
        Block block = block(row);
        if (block.pickRound != pickRound) {
            block.pickRound = pickRound;
            block.source = picks.source(block.rows);
        }
        picks.add(block.source, (int) row);
    }

    /** Must follow each use of {@link #pick} for one batch. */
    void endPicks() {
        pickRound++;
    }

    /** Frees rows that are earlier than any match from now on, and keys that have no others. */
    void forgetBefore(long earliest) {
        int pending = linked < keyOfRow.length ? 1 : 0;
        while (firstLive < blocks.size() - pending && blocks.get(firstLive).latest < earliest) {
            releaseFirst();
        }
        if (sweeps.areDue(knownKeys + (onlyNewest ? rowsHeld : 0))) {
            sweep(earliest);
        }
        if (firstLive > blocks.size() / 2) {
            blocks.subList(0, firstLive).clear();
            firstNumber += firstLive;
            firstLive = 0;
        }
    }

    private void releaseFirst() {
        rowsHeld -= blocks.get(firstLive).rows.rows();
        blocks.get(firstLive++).release();
    }

    private void sweep(long earliest) {
        Batch pending = linked < keyOfRow.length ? blocks.getLast().rows : null;
        int[] kept = IntStream.range(0, knownKeys)
                .filter(key -> newest(key, earliest) != NONE)
                .toArray();
        keys.retain(kept);
        newest.retain(kept, 1);
        knownKeys = kept.length;
        if (onlyNewest) {
            keepOnlyNewest(pending);
        }
        if (pending != null) {
            keyOfRow = resolve(keyColumns, blocks.getLast().rows);
        }
        sweeps.leave(knownKeys + (onlyNewest ? rowsHeld : 0));
    }

    /** Copies each key's newest row to a new block, so that a long reach does not hold every row within it. */
    private void keepOnlyNewest(@Nullable Batch pending) {
        int old = blocks.size();
        long latest = old > firstLive ? blocks.getLast().latest : Long.MIN_VALUE;
        Picks picks = new Picks();
        for (int key = 0; key < knownKeys; key++) {
            pick(newest.get(key), picks);
            newest.set(key, (firstNumber + blocks.size()) << Integer.SIZE | (picks.size() - 1));
            if (picks.size() == context.batchRows() || key == knownKeys - 1) {
                append(
                        new Batch(
                                picks.size(),
                                picks.columns(
                                        context.pool(), context.inputs().get(1).size()),
                                Places.counting("row", 0)),
                        latest);
                picks.clear();
                endPicks();
            }
        }
        if (pending != null) {
            append(pending.share(), latest);
        }
        while (firstLive < old) {
            releaseFirst();
        }
    }

    void persist(State state) {
        sorter.persist(state);
        keys.persist(state);
        knownKeys = keys.size();
        newest.persist(state, knownKeys);
        long firstKept = state.keep(firstNumber + firstLive);
        List<Block> live = blocks.subList(firstLive, blocks.size());
        List<Batch> rows = state.keep(live.stream().map(block -> block.rows).toList(), context.pool());
        long[] latest =
                state.keep(live.stream().mapToLong(block -> block.latest).toArray());
        if (state.isRestoring()) {
            firstNumber = firstKept;
            IntStream.range(0, rows.size()).forEach(i -> append(rows.get(i), latest[i]));
        }
        blocks.subList(firstLive, blocks.size()).forEach(block -> state.keep(block.earlier.data()));
        keyOfRow = state.keep(keyOfRow);
        linked = state.keep(linked);
    }

    @Override
    public void close() {
        blocks.subList(firstLive, blocks.size()).forEach(Block::release);
        sorter.close();
        keys.close();
        newest.close();
    }
}
