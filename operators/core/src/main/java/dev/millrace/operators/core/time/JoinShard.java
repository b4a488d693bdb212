package dev.millrace.operators.core.time;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.state.Keys;
import dev.millrace.operators.core.keyed.Longs;
import dev.millrace.operators.core.keyed.Picks;
import dev.millrace.operators.core.keyed.Portion;
import dev.millrace.operators.core.keyed.Remainder;
import dev.millrace.operators.core.keyed.Results;
import dev.millrace.operators.core.keyed.Shard;
import dev.millrace.operators.core.keyed.Sorter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins by sweeping both sides in time order. A left row is taken once every right row that it could match has come. */
final class JoinShard implements Shard {
    private final JoinStep step;
    private final StepContext context;
    private final Schema leftSchema;
    private final int timeColumn;
    private final Sorter left;
    private final Keys leftKeys;
    private final RightRows right;

    /** One right row of missing values, or of zeros where there are none. */
    private final Batch absent;

    private final Remainder current = new Remainder();
    private final Picks picks = new Picks();
    private int[] keyOfRow = new int[0];
    private int[] leftRows = new int[0];
    private final BitSet unmatched = new BitSet();

    /** The matches of the current left row that are still to be emitted, the earliest last. */
    private long[] matches = new long[16];

    private int matchesLeft;
    private long watermark = Long.MIN_VALUE;

    JoinShard(JoinStep step, StepContext context) {
        this.step = step;
        this.context = context;
        leftSchema = context.inputs().getFirst();
        timeColumn = leftSchema.indexOf(Schema.TIME);
        left = new Sorter(context, leftSchema);
        leftKeys = new Keys(leftSchema, step.keys());
        right = new RightRows(context, step.keys(), step.asOf());
        absent = new Batch(
                1,
                context.inputs().get(1).types().stream()
                        .map(type -> {
                            ColumnBuilder column = new ColumnBuilder(context.pool(), type, 1);
                            column.data().fill((byte) 0);
                            column.setMissing(0, type.size());
                            return column.build(1);
                        })
                        .toList(),
                Places.counting("row", 0));
    }

    @Override
    public void accept(int input, Portion own) {
        if (input == 0) {
            left.add(own.copy());
        } else {
            right.add(own.copy());
        }
    }

    @Override
    public void advance(long reached) {
        watermark = reached;
    }

    @Override
    public @Nullable Batch next() {
        while (current.rows() > 0 || takeLeftRows()) {
            Batch rows = current.batch();
            int used = match(rows, current.next());
            Batch joined = picks.size() == 0 ? null : assemble(rows);
            picks.clear();
            right.endPicks();
            current.skip(used - current.next());
            if (joined != null) {
                return joined;
            }
        }
        return null;
    }

    private boolean takeLeftRows() {
        long ready = step.readyUpTo(watermark);
        Batch rows = left.next(ready);
        long from = rows == null ? ready : Longs.get(rows.column(timeColumn), 0);
        if (rows != null || (ready != Long.MAX_VALUE && ready != Long.MIN_VALUE)) {
            right.linkUpTo(Timestamps.plus(from, step.highNs()), watermark);
            right.forgetBefore(Timestamps.plus(from, step.lowNs()));
        }
        if (rows != null) {
            current.hold(rows);
            keyOfRow = right.resolve(leftKeys, rows);
        }
        return rows != null;
    }

    /** Pairs left rows from one on until the batch is full, and gives the first that is not finished. */
    private int match(Batch rows, int first) {
        int absentSource = picks.source(absent);
        unmatched.clear();
        long dropped = 0;
        int row = first;
        while (row < rows.rows() && picks.size() < context.batchRows()) {
            if (matchesLeft == 0) {
                findMatches(keyOfRow[row], Longs.get(rows.column(timeColumn), row));
            }
            if (leftRows.length == picks.size()) {
                leftRows = Arrays.copyOf(leftRows, 2 * picks.size() + 16);
            }
            leftRows[picks.size()] = row;
            if (matchesLeft > 0) {
                right.pick(matches[--matchesLeft], picks);
            } else if (step.keepsUnmatched()) {
                unmatched.set(picks.size());
                picks.add(absentSource, 0);
            } else {
                dropped++;
            }
            row += matchesLeft == 0 ? 1 : 0;
        }
        context.count("left rows without a match", dropped);
        return row;
    }

    private void findMatches(int key, long time) {
        right.linkUpTo(Timestamps.plus(time, step.highNs()), watermark);
        long earliest = Timestamps.plus(time, step.lowNs());
        for (long row = right.newest(key, earliest);
                row != RightRows.NONE;
                row = step.asOf() ? RightRows.NONE : right.before(row, earliest)) {
            if (matchesLeft == matches.length) {
                matches = Arrays.copyOf(matches, 2 * matchesLeft);
            }
            matches[matchesLeft++] = row;
        }
    }

    private Batch assemble(Batch rows) {
        Pool pool = context.pool();
        int count = picks.size();
        Batch lefts = rows.copyRows(pool, leftRows, count);
        List<Column> columns = new ArrayList<>(lefts.columns().subList(0, leftSchema.size()).stream()
                .map(Column::share)
                .toList());
        Schema rightSchema = context.inputs().get(1);
        step.rightColumns(rightSchema).forEach(name -> columns.add(picks.column(pool, rightSchema.indexOf(name))));
        Column matched = Column.allocate(pool, Type.of(DType.BOOL), count);
        matched.data().fill((byte) 1);
        unmatched.stream().forEach(row -> matched.data().set(JAVA_BYTE, row, (byte) 0));
        columns.add(matched);
        Batch joined = Results.ordered(columns, lefts.column(timeColumn), Shard.arrivals(lefts), "the join's left row");
        lefts.release();
        return joined;
    }

    @Override
    public void persist(State state) {
        left.persist(state);
        right.persist(state);
        watermark = state.keep(watermark);
    }

    @Override
    public void close() {
        left.close();
        right.close();
        absent.release();
        current.clear();
    }
}
