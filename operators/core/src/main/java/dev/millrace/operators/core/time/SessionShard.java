package dev.millrace.operators.core.time;

import static dev.millrace.operators.core.time.OpenSessions.NONE;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.state.KeyTable;
import dev.millrace.engine.state.Words;
import dev.millrace.operators.core.aggregate.Accumulators;
import dev.millrace.operators.core.keyed.Longs;
import dev.millrace.operators.core.keyed.Portion;
import dev.millrace.operators.core.keyed.Shard;
import dev.millrace.operators.core.keyed.Sorter;
import dev.millrace.operators.core.keyed.Sweeps;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Session windows. Rows are first put in time order, so a session only ever grows at its end and no two need merging. */
final class SessionShard implements Shard {
    private final long gapNs;
    private final int timeColumn;
    private final Sorter sorter;
    private final KeyTable keys;
    private final Words sessionOfKey;
    private final OpenSessions sessions;
    private final Accumulators totals;
    private final WindowRows out;
    private final Sweeps sweeps = new Sweeps();
    private long watermark = Long.MIN_VALUE;
    private int knownKeys;
    private int[] ended = new int[0];
    private int emitted;

    SessionShard(WindowStep step, long gapNs, StepContext context) {
        this.gapNs = gapNs;
        Schema input = context.inputs().getFirst();
        timeColumn = input.indexOf(Schema.TIME);
        sorter = new Sorter(context, input);
        keys = new KeyTable(context.pool(), input, step.keys());
        sessionOfKey = new Words(context.pool());
        sessions = new OpenSessions(context.pool());
        totals = new Accumulators(step.aggregates(), context);
        out = new WindowRows(context);
    }

    @Override
    public void accept(int input, Portion own) {
        sorter.add(own.copy());
    }

    @Override
    public void advance(long reached) {
        watermark = reached;
    }

    @Override
    public @Nullable Batch next() {
        for (boolean more = true; emitted == ended.length && more; emitted = 0) {
            if (sweeps.areDue(keys.size())) {
                sweepKeys();
            }
            Batch sorted = sorter.next(watermark);
            more = sorted != null;
            ended = sessions.takeEnded(sorted == null ? watermark : add(sorted));
        }
        for (; emitted < ended.length && out.room() > 0; emitted++) {
            int session = ended[emitted];
            int key = sessions.key(session);
            out.add(key, session, sessions.start(session), sessions.end(session), sessions.firstArrival(session));
            if (sessionOfKey.get(key) == session) {
                sessionOfKey.set(key, NONE);
            }
            sessions.free(session);
        }
        return out.take(keys, totals);
    }

    /** Gives the time of the last row. */
    private long add(Batch rows) {
        Column times = rows.column(timeColumn);
        long last = Longs.get(times, rows.rows() - 1);
        WindowRows.checkRange(last, gapNs);
        int[] keyOfRow = keys.resolve(rows);
        for (; knownKeys < keys.size(); knownKeys++) {
            sessionOfKey.put(knownKeys, NONE);
        }
        int[] sessionOfRow = new int[rows.rows()];
        for (int from = 0; from < rows.rows(); from += Words.STRIDE) {
            int to = Math.min(rows.rows(), from + Words.STRIDE);
            for (int row = from; row < to; row++) {
                sessionOfRow[row] = (int) sessionOfKey.get(keyOfRow[row]);
            }
            sessions.fetch(sessionOfRow, from, to);
            for (int row = from; row < to; row++) {
                sessionOfRow[row] = extend(keyOfRow[row], Longs.get(times, row), Longs.get(Shard.arrivals(rows), row));
            }
        }
        totals.growTo(sessions.numbered());
        totals.add(rows, sessionOfRow);
        rows.release();
        return last;
    }

    private int extend(int key, long time, long arrival) {
        int session = (int) sessionOfKey.get(key);
        if (session == NONE || time >= sessions.end(session)) {
            int unused = sessions.numbered();
            session = sessions.open(key, time);
            sessionOfKey.set(key, session);
            if (session < unused) {
                totals.clear(session);
            }
        }
        sessions.extend(session, time + gapNs, arrival);
        return session;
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
            sessions.rekey((int) sessionOfKey.get(key), key);
        }
        sweeps.leave(knownKeys);
    }

    @Override
    public void persist(State state) {
        sorter.persist(state);
        keys.persist(state);
        knownKeys = keys.size();
        sessionOfKey.persist(state, knownKeys);
        sessions.persist(state);
        totals.persist(state);
        watermark = state.keep(watermark);
    }

    @Override
    public void close() {
        sorter.close();
        keys.close();
        sessionOfKey.close();
        sessions.close();
        totals.close();
    }
}
