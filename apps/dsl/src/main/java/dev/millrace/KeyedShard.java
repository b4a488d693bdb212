package dev.millrace;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.state.KeyTable;
import dev.millrace.operators.core.keyed.Deadlines;
import dev.millrace.operators.core.keyed.Longs;
import dev.millrace.operators.core.keyed.Portion;
import dev.millrace.operators.core.keyed.Remainder;
import dev.millrace.operators.core.keyed.Shard;
import dev.millrace.operators.core.keyed.Sorter;
import dev.millrace.operators.core.keyed.Sweeps;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls a user's {@link KeyedFunction} for rows and timers in time order, with each key's state off the heap. */
final class KeyedShard<I, S, O> implements Shard, KeyedFunction.Key<S, O> {
    /** Added to an arrival number, it puts a timer's output after that of all rows at its time. */
    private static final long AFTER_ROWS = 1L << 62;

    private final KeyedFunction<I, S, O> function;
    private final StepContext context;
    private final int timeColumn;
    private final RowReader<I> reader;
    private final @Nullable Sorter sorter;
    private final KeyTable keys;
    private final KeyStates<S> states;
    private final Deadlines timers;
    private final KeyedResults<O> results;
    private final Sweeps sweeps = new Sweeps();
    private final Remainder current = new Remainder();
    private int[] keyOfRow = new int[0];
    private long watermark = Long.MIN_VALUE;
    private int key;
    private long now;
    private long arrival;

    KeyedShard(KeyedStep<I, S, O> step, StepContext context) {
        this.context = context;
        function = step.function();
        Schema input = context.inputs().getFirst();
        timeColumn = input.isTimed() ? input.indexOf(Schema.TIME) : -1;
        reader = new RowReader<>(step.rows(), input);
        sorter = input.isTimed() ? new Sorter(context, input) : null;
        keys = new KeyTable(context.pool(), input, step.keys());
        states = new KeyStates<>(step.state(), context);
        timers = new Deadlines(context.pool());
        results = new KeyedResults<>(step.results(), context);
    }

    @Override
    public void accept(int side, Portion own) {
        if (sorter == null) {
            begin(own.copy());
        } else {
            sorter.add(own.copy());
        }
    }

    @Override
    public void advance(long reached) {
        watermark = reached;
    }

    @Override
    public @Nullable Batch next() {
        while (results.size() < context.batchRows()) {
            if (current.rows() == 0 && results.size() == 0 && sweeps.areDue(keys.size())) {
                sweep();
            }
            if (!step() || (current.rows() == 0 && results.size() > 0 && sweeps.areDue(keys.size()))) {
                break;
            }
        }
        return results.take(keys);
    }

    /** Makes one call, and says whether there was one to make. */
    private boolean step() {
        if (current.rows() == 0 && sorter != null) {
            Optional.ofNullable(sorter.next(watermark)).ifPresent(this::begin);
        }
        boolean hasRow = current.rows() > 0;
        long rowTime = !hasRow
                ? watermark
                : sorter == null ? 0 : Longs.get(current.batch().column(timeColumn), current.next());
        key = timers.poll(Timestamps.plus(rowTime, -1));
        try {
            if (key >= 0) {
                fireTimer();
            } else if (hasRow) {
                takeRow(rowTime);
            }
        } catch (RunException explained) {
            throw explained;
        } catch (RuntimeException thrown) {
            throw new RunException(thrown + lineOf(thrown), thrown);
        }
        return key >= 0;
    }

    private void fireTimer() {
        now = timers.time(key);
        arrival = timers.tie(key) | AFTER_ROWS;
        cancelTimer();
        function.onTimer(this);
    }

    private void takeRow(long time) {
        key = keyOfRow[current.next()];
        now = time;
        arrival = Longs.get(Shard.arrivals(current.batch()), current.next());
        function.onRow(reader.read(current.batch(), current.next()), this);
        current.skip(1);
    }

    /** The step's label names the line that added it, and the fault lies within the function. */
    private String lineOf(Throwable thrown) {
        return Stream.of(thrown.getStackTrace())
                .filter(frame -> frame.getClassName().equals(function.getClass().getName()))
                .findFirst()
                .map(frame -> ", at " + frame.getFileName() + ":" + frame.getLineNumber())
                .orElse("");
    }

    private void begin(Batch rows) {
        current.hold(rows);
        keyOfRow = keys.resolve(rows);
        states.growTo(keys.size());
        timers.growTo(keys.size());
    }

    private void sweep() {
        int[] kept = IntStream.range(0, keys.size())
                .filter(entry -> states.has(entry) || timers.time(entry) != Deadlines.NONE)
                .toArray();
        keys.retain(kept);
        states.retain(kept);
        timers.retain(kept);
        sweeps.leave(kept.length);
    }

    @Override
    public Optional<S> state() {
        return states.get(key);
    }

    @Override
    public void update(S state) {
        states.put(key, state);
    }

    @Override
    public void clear() {
        states.remove(key);
    }

    @Override
    public void emit(O result) {
        results.add(key, result, now, arrival, arrival & ~AFTER_ROWS);
    }

    @Override
    public Instant time() {
        if (sorter == null) {
            throw new RunException(
                    "the step asked for the time, but its input has no event time; set 'time' on the source");
        }
        return Timestamps.toInstant(now);
    }

    @Override
    public void setTimer(Instant time) {
        if (!time.isAfter(time()) || Timestamps.of(time) == Timestamps.MISSING) {
            throw new RunException(
                    "a timer must be after the current time " + time() + " and before 2262, not at " + time);
        }
        timers.set(key, watermark == Long.MAX_VALUE ? Deadlines.NONE : Timestamps.of(time), arrival & ~AFTER_ROWS);
    }

    @Override
    public void cancelTimer() {
        timers.set(key, Deadlines.NONE, 0);
    }

    @Override
    public void persist(State state) {
        Optional.ofNullable(sorter).ifPresent(own -> own.persist(state));
        keys.persist(state);
        states.persist(state);
        timers.persist(state);
        watermark = state.keep(watermark);
    }

    @Override
    public void close() {
        Optional.ofNullable(sorter).ifPresent(Sorter::close);
        keys.close();
        states.close();
        timers.close();
        results.close();
        current.clear();
    }
}
