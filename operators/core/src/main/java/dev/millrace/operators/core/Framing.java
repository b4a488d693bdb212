package dev.millrace.operators.core;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.memory.Unchecked;
import dev.millrace.engine.state.KeyTable;
import dev.millrace.operators.core.keyed.Expiry;
import dev.millrace.operators.core.keyed.HeldTime;
import dev.millrace.operators.core.keyed.KeyedRows;
import dev.millrace.operators.core.keyed.OneBatchOperator;
import dev.millrace.operators.core.keyed.Records;
import dev.millrace.operators.core.keyed.Sweeps;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The running state of a {@link Frame}. Each key has a record: three counters, then the values gathered so far. Rows
 * that follow one another under one key are copied together.
 */
final class Framing extends OneBatchOperator {
    /** How many values have been gathered. */
    private static final long GATHERED = 0;

    /** How many of those no frame has covered yet. */
    private static final long UNCOVERED = 4;

    /** How many rows to pass over first, where the step is longer than a frame. */
    private static final long TO_SKIP = 8;

    private static final long VALUES = 16;
    private static final String LEFT_OVER = "rows after the last frame";

    private final Frame frame;
    private final StepContext context;
    private final int column;
    private final long width;
    private final long frameBytes;
    private final KeyTable keys;
    private final Records records;
    private final @Nullable KeyedRows lastRows;
    private final @Nullable Expiry expiry;
    private final Sweeps sweeps = new Sweeps();
    private int[] keyOfRow = new int[0];
    private BitSet restarts = new BitSet();
    private final HeldTime heldTime = new HeldTime();
    private long skipped;

    /** After the input has ended, the first key whose tail has not been dealt with; until then, -1. */
    private int nextTail = -1;

    Framing(Frame frame, StepContext context) {
        this.frame = frame;
        this.context = context;
        Schema input = context.inputs().getFirst();
        column = input.indexOf(frame.column());
        width = input.type(column).bytes();
        frameBytes = frame.size() * width;
        keys = new KeyTable(context.pool(), input, frame.keys());
        records = new Records(context.pool(), VALUES + frameBytes);
        lastRows = frame.padsTail()
                ? new KeyedRows(
                        context.pool(),
                        input,
                        IntStream.range(0, input.size())
                                .filter(other -> other != column)
                                .toArray())
                : null;
        expiry = frame.expireNs() > 0 ? new Expiry(context.pool(), input, frame.expireNs()) : null;
    }

    @Override
    public void accept(int input, Batch batch) {
        super.accept(input, batch);
        keyOfRow = keys.resolve(batch);
        records.growTo(keys.size());
        if (lastRows != null) {
            lastRows.growTo(keys.size());
            for (int row = keys.size() == 1 ? Math.max(0, batch.rows() - 1) : 0; row < batch.rows(); row++) {
                if (row + 1 == batch.rows() || keyOfRow[row + 1] != keyOfRow[row]) {
                    lastRows.store(keyOfRow[row], batch, row);
                }
            }
        }
        restarts = expiry == null ? restarts : expiry.restarts(batch, keyOfRow);
        heldTime.count(batch.rows());
    }

    @Override
    public void advance(long watermark) {
        if (expiry != null && watermark < Long.MAX_VALUE && sweeps.areDue(keys.size())) {
            int[] kept = expiry.sweep(watermark);
            long left =
                    IntStream.range(0, keys.size()).mapToLong(this::uncovered).sum()
                            - IntStream.of(kept).mapToLong(this::uncovered).sum();
            context.count(LEFT_OVER, left);
            keys.retain(kept);
            records.retain(kept);
            sweeps.leave(kept.length);
        }
    }

    /** A padded tail has the time of its key's last row, so time waits for each key that might get one. */
    @Override
    public long watermark(long ofInputs) {
        return lastRows == null
                ? ofInputs
                : heldTime.watermark(ofInputs, lastRows, keys.size(), key -> uncovered(key) > 0);
    }

    private int uncovered(int key) {
        return Unchecked.getInt(records.address(key) + UNCOVERED);
    }

    @Override
    public void finish(int input) {
        nextTail = 0;
        context.count("rows between frames", skipped);
    }

    @Override
    public boolean hasOutput() {
        return super.hasOutput() || (nextTail >= 0 && nextTail < keys.size());
    }

    @Override
    public Outcome poll(long nowNs) {
        return Outcome.of(nextTail < 0 ? frames() : tails());
    }

    private Batch frames() {
        Batch batch = held.batch();
        int room = (int) Math.min(
                context.batchRows(), Math.min(held.rows(), (long) held.rows() / frame.step() + keys.size()));
        Column frames = Column.allocate(context.pool(), context.output().type(column), room);
        int[] lastRowOfFrame = new int[room];
        int count = 0;
        int row = held.next();
        long values = batch.column(column).data().address();
        while (count < room && (row = fill(values, row, batch.rows())) > 0) {
            long at = records.address(keyOfRow[row - 1]);
            Unchecked.copy(at + VALUES, frames.data().address() + count * frameBytes, frameBytes);
            lastRowOfFrame[count++] = row - 1;
            slide(at);
        }
        Batch framed = batch.copyRows(context.pool(), lastRowOfFrame, count, column, frames.view(0, count));
        frames.release();
        held.skip(row == 0 ? held.rows() : row - held.next());
        return framed;
    }

    /** Uses rows until a frame is full, and gives the one after its last; or uses them all, and gives zero. */
    private int fill(long values, int first, int end) {
        for (int row = first; row < end; ) {
            long at = records.address(keyOfRow[row]);
            if (restarts.get(row)) {
                context.count(LEFT_OVER, uncovered(keyOfRow[row]));
                Unchecked.MEMORY.asSlice(at, VALUES).fill((byte) 0);
            }
            row += gather(at, values, row, expiry == null ? end : row + 1);
            if (Unchecked.getInt(at + GATHERED) == frame.size()) {
                return row;
            }
        }
        return 0;
    }

    /** Uses rows of one key, up to the end of its frame or gap, and says how many. */
    private int gather(long at, long values, int first, int end) {
        int toSkip = Unchecked.getInt(at + TO_SKIP);
        int gathered = Unchecked.getInt(at + GATHERED);
        int run = first + 1 == end || keyOfRow[first + 1] != keyOfRow[first]
                ? 1
                : runLength(first, Math.min(end - first, toSkip > 0 ? toSkip : frame.size() - gathered));
        if (toSkip > 0) {
            Unchecked.setInt(at + TO_SKIP, toSkip - run);
            skipped += run;
        } else {
            Unchecked.copy(values + first * width, at + VALUES + gathered * width, run * width);
            Unchecked.setInt(at + GATHERED, gathered + run);
            Unchecked.setInt(at + UNCOVERED, Unchecked.getInt(at + UNCOVERED) + run);
        }
        return run;
    }

    private int runLength(int first, int most) {
        if (keys.size() == 1) {
            return most;
        }
        int change = Arrays.mismatch(keyOfRow, first, first + most - 1, keyOfRow, first + 1, first + most);
        return change < 0 ? most : change + 1;
    }

    private void slide(long at) {
        int kept = Math.max(0, frame.size() - frame.step());
        Unchecked.copy(at + VALUES + frameBytes - kept * width, at + VALUES, kept * width);
        Unchecked.setInt(at + GATHERED, kept);
        Unchecked.setInt(at + UNCOVERED, 0);
        Unchecked.setInt(at + TO_SKIP, Math.max(0, frame.step() - frame.size()));
    }

    /** Deals with the rows left over, in the order that their keys first came. */
    private Batch tails() {
        try (BatchBuilder out = new BatchBuilder(
                context.pool(),
                context.label(),
                context.output().types(),
                Math.min(context.batchRows(), keys.size() - nextTail))) {
            out.place("the padded tail of key number");
            long dropped = 0;
            for (; nextTail < keys.size() && !out.isFull(); nextTail++) {
                long at = records.address(nextTail);
                int uncovered = uncovered(nextTail);
                if (lastRows == null) {
                    dropped += uncovered;
                } else if (uncovered > 0) {
                    MemorySegment values = Unchecked.MEMORY.asSlice(at + VALUES, frameBytes);
                    values.asSlice(Unchecked.getInt(at + GATHERED) * width).fill((byte) 0);
                    out.column(column).setBytes(out.rows(), values);
                    lastRows.write(nextTail, out);
                    out.endRows(1, nextTail + 1L);
                }
            }
            context.count(LEFT_OVER, dropped);
            return out.build().good();
        }
    }

    @Override
    public void persist(State state) {
        keys.persist(state);
        records.persist(state);
        Optional.ofNullable(lastRows).ifPresent(own -> own.persist(state));
        Optional.ofNullable(expiry).ifPresent(own -> own.persist(state));
        heldTime.persist(state);
    }

    @Override
    public void close() {
        super.close();
        keys.close();
        records.close();
        Optional.ofNullable(expiry).ifPresent(Expiry::close);
        if (lastRows != null) {
            lastRows.close();
        }
    }
}
