package dev.millrace.operators.core.time;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.state.KeyTable;
import dev.millrace.engine.state.Words;
import dev.millrace.operators.core.aggregate.Accumulators;
import dev.millrace.operators.core.keyed.Deadlines;
import dev.millrace.operators.core.keyed.Longs;
import dev.millrace.operators.core.keyed.Shard;
import dev.millrace.operators.core.keyed.Sorter;
import dev.millrace.operators.core.keyed.Sweeps;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Session windows. Rows are first put in time order, so a session only ever grows at its end and no two need merging.
 * A session's number is used again once it has been emitted.
 */
final class SessionShard implements Shard {
    private static final int NONE = -1;

    private final long gapNs;
    private final int timeColumn;
    private final Sorter sorter;
    private final KeyTable keys;
    private final Words sessionOfKey;

    /** For an open session its key, and for a free one the next that is free. */
    private final Words keyOfSession;

    private final Words starts;

    /** A session's end, and the arrival of the row that opened it. */
    private final Deadlines ends;

    private final Accumulators totals;
    private final WindowRows out;
    private final Sweeps sweeps = new Sweeps();
    private long watermark = Long.MIN_VALUE;

    /** Sessions that end by this time can get no more rows. */
    private long settled = Long.MIN_VALUE;

    private int knownKeys;
    private int sessions;
    private int firstFree = NONE;

    SessionShard(WindowStep step, long gapNs, StepContext context) {
        this.gapNs = gapNs;
        Schema input = context.inputs().getFirst();
        timeColumn = input.indexOf(Schema.TIME);
        sorter = new Sorter(context, input);
        keys = new KeyTable(context.pool(), input, step.keys());
        sessionOfKey = new Words(context.pool());
        keyOfSession = new Words(context.pool());
        starts = new Words(context.pool());
        ends = new Deadlines(context.pool());
        totals = new Accumulators(step.aggregates(), input, context.pool());
        out = new WindowRows(context);
    }

    @Override
    public void accept(int input, Batch rows) {
        sorter.add(rows);
    }

    @Override
    public void advance(long reached) {
        watermark = reached;
    }

    @Override
    public @Nullable Batch next() {
        for (Batch closed = takeClosed(); ; closed = takeClosed()) {
            if (closed != null) {
                return closed;
            }
            if (sweeps.areDue(keys.size())) {
                sweepKeys();
            }
            Batch sorted = sorter.next(watermark);
            if (sorted != null) {
                add(sorted);
            } else if (settled < watermark) {
                settled = watermark;
            } else {
                return null;
            }
        }
    }

    private void add(Batch rows) {
        int[] keyOfRow = keys.resolve(rows);
        for (; knownKeys < keys.size(); knownKeys++) {
            sessionOfKey.put(knownKeys, NONE);
        }
        int[] sessionOfRow = new int[rows.rows()];
        Column times = rows.column(timeColumn);
        Column arrivals = Shard.arrivals(rows);
        for (int row = 0; row < sessionOfRow.length; row++) {
            long time = Longs.get(times, row);
            long arrival = Longs.get(arrivals, row);
            int session = (int) sessionOfKey.get(keyOfRow[row]);
            if (session == NONE || time >= ends.time(session)) {
                session = open(keyOfRow[row], time);
            } else {
                arrival = Math.min(arrival, ends.tie(session));
            }
            ends.set(session, time + gapNs, arrival);
            sessionOfRow[row] = session;
        }
        settled = Longs.get(times, rows.rows() - 1);
        WindowRows.checkRange(settled, gapNs);
        totals.growTo(sessions);
        totals.add(rows, sessionOfRow);
        rows.release();
    }

    private int open(int key, long time) {
        int session = firstFree;
        if (session == NONE) {
            session = sessions++;
            ends.growTo(sessions);
        } else {
            firstFree = (int) keyOfSession.get(session);
            totals.clear(session);
        }
        keyOfSession.put(session, key);
        starts.put(session, time);
        sessionOfKey.set(key, session);
        return session;
    }

    private @Nullable Batch takeClosed() {
        for (int session = ends.poll(settled); session != NONE; session = out.hasRoom() ? ends.poll(settled) : NONE) {
            int key = (int) keyOfSession.get(session);
            out.add(key, session, starts.get(session), ends.time(session), ends.tie(session));
            if (sessionOfKey.get(key) == session) {
                sessionOfKey.set(key, NONE);
            }
            keyOfSession.set(session, firstFree);
            firstFree = session;
        }
        return out.take(keys, totals);
    }

    /** Every session that has ended has been emitted, so each one that is left is its key's latest. */
    private void sweepKeys() {
        int[] kept = IntStream.range(0, knownKeys)
                .filter(key -> sessionOfKey.get(key) != NONE)
                .toArray();
        keys.retain(kept);
        sessionOfKey.retain(kept, 1);
        knownKeys = kept.length;
        for (int key = 0; key < knownKeys; key++) {
            keyOfSession.set(sessionOfKey.get(key), key);
        }
        sweeps.leave(knownKeys);
    }

    @Override
    public void close() {
        sorter.close();
        keys.close();
        Stream.of(sessionOfKey, keyOfSession, starts).forEach(Words::close);
        ends.close();
        totals.close();
    }
}
