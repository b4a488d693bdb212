package dev.millrace.operators.core.resample;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.state.KeyTable;
import dev.millrace.operators.core.keyed.HeldTime;
import dev.millrace.operators.core.keyed.KeyRuns;
import dev.millrace.operators.core.keyed.KeyedRows;
import dev.millrace.operators.core.keyed.Ordering;
import dev.millrace.operators.core.keyed.Records;
import dev.millrace.operators.core.keyed.Remainder;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The running state of a {@link ResampleStep}. Each key has a record: how many rows it has had, and then the last few
 * values of each element. An output leaves with the last row that it is made of, and the rest at the end of the input.
 */
final class Resampler implements Operator {
    private static final long HISTORY = Long.BYTES;

    private final StepContext context;
    private final int up;
    private final int down;
    private final int column;
    private final Type type;
    private final Polyphase filter;
    private final int history;
    private final KeyTable keys;
    private final Records records;
    private final KeyedRows lastRows;
    private final Remainder held = new Remainder();
    private final Remainder ready = new Remainder();
    private double[] inputs = new double[0];
    private double[] outputs = new double[0];
    private final HeldTime heldTime = new HeldTime();

    /** After the input has ended, the first key whose tail has not been made; until then, -1. */
    private int nextTail = -1;

    Resampler(ResampleStep step, StepContext context) {
        this.context = context;
        up = step.up();
        down = step.down();
        Schema input = context.inputs().getFirst();
        column = input.indexOf(step.column());
        type = input.type(column);
        filter = new Polyphase(up, down);
        history = filter.span - 1;
        keys = new KeyTable(context.pool(), input, step.keys());
        records = new Records(context.pool(), HISTORY + (long) history * type.size() * Double.BYTES);
        lastRows = new KeyedRows(
                context.pool(), input, IntStream.range(0, input.size()).toArray());
    }

    @Override
    public void accept(int input, Batch batch) {
        held.hold(batch);
        heldTime.count(batch.rows());
    }

    @Override
    public void finish(int input) {
        nextTail = 0;
    }

    /** A tail has the time of its key's last row, so time waits for every key. */
    @Override
    public long watermark(long ofInputs) {
        return heldTime.watermark(ofInputs, lastRows, keys.size(), _ -> true);
    }

    @Override
    public boolean hasOutput() {
        return ready.rows() > 0 || held.rows() > 0 || (nextTail >= 0 && nextTail < keys.size());
    }

    @Override
    public Outcome poll(long nowNs) {
        if (ready.rows() == 0) {
            ready.hold(
                    nextTail < 0
                            ? resample(held.take(Math.max(1, context.batchRows() / Math.ceilDiv(up, down))))
                            : tails());
        }
        return Outcome.of(ready.take(context.batchRows()));
    }

    /** Takes over some rows. Their outputs are made key by key, and then put in the order of the rows. */
    private Batch resample(Batch rows) {
        KeyRuns runs = new KeyRuns(keys.resolve(rows), rows.rows());
        records.growTo(keys.size());
        lastRows.growTo(keys.size());
        int total = 0;
        for (int run = 0; run < runs.count(); run++) {
            long seen = seen(runs.key(run));
            total += (int) (due(seen + runs.length(run)) - due(seen));
        }
        Column values = Column.allocate(context.pool(), type, total);
        int[] parents = new int[total];
        for (int run = 0, made = 0; run < runs.count(); run++) {
            made += resample(rows, runs, run, values, parents, made);
        }
        if (!runs.areInOrder()) {
            int[] order = Ordering.of(IntStream.of(parents).asLongStream().toArray());
            Column byKey = values;
            values = byKey.copyRows(context.pool(), order, total);
            byKey.release();
            int[] unordered = parents.clone();
            Arrays.setAll(parents, i -> unordered[order[i]]);
        }
        Batch result = rows.copyRows(context.pool(), parents, total, column, values);
        rows.release();
        return result;
    }

    /** Gives the number of outputs, which it writes from an index on. */
    private int resample(Batch rows, KeyRuns runs, int run, Column values, int[] parents, int at) {
        int key = runs.key(run);
        int first = runs.start(run);
        int length = runs.length(run);
        int count = (int) (due(seen(key) + length) - due(seen(key)));
        for (int element = 0; element < type.size(); element++) {
            recall(key, element, length);
            gather(rows.column(column).data(), runs.rows, first, length, element);
            emit(key, element, values.data(), at, count);
            MemorySegment.copy(
                    inputs, length, records.page(key), JAVA_DOUBLE_UNALIGNED, historyAt(key, element), history);
        }
        int wholeRows = down / up;
        int rest = down % up;
        for (int i = 0, row = first + position(key) / up, phase = position(key) % up; i < count; i++) {
            parents[at + i] = runs.rows[row];
            int carry = phase + rest >= up ? 1 : 0;
            row += wholeRows + carry;
            phase += rest - carry * up;
        }
        records.page(key).set(JAVA_LONG_UNALIGNED, records.offset(key), seen(key) + length);
        lastRows.store(key, rows, runs.rows[first + length - 1]);
        return count;
    }

    private void gather(MemorySegment data, int[] rows, int first, int length, int element) {
        long size = type.size();
        boolean narrow = type.element() == DType.F32;
        for (int i = 0; i < length; i++) {
            long index = rows[first + i] * size + element;
            inputs[history + i] = narrow
                    ? data.getAtIndex(JAVA_FLOAT_UNALIGNED, index)
                    : data.getAtIndex(JAVA_DOUBLE_UNALIGNED, index);
        }
    }

    /** Starts the inputs with a key's last values, and leaves room for more. */
    private void recall(int key, int element, int more) {
        inputs = inputs.length < history + more ? new double[history + more] : inputs;
        MemorySegment.copy(records.page(key), JAVA_DOUBLE_UNALIGNED, historyAt(key, element), inputs, 0, history);
    }

    private void emit(int key, int element, MemorySegment to, int at, int count) {
        outputs = outputs.length < count ? new double[count] : outputs;
        filter.apply(inputs, position(key), outputs, count);
        long size = type.size();
        boolean narrow = type.element() == DType.F32;
        for (int i = 0; i < count; i++) {
            long index = (at + i) * size + element;
            if (narrow) {
                to.setAtIndex(JAVA_FLOAT_UNALIGNED, index, (float) outputs[i]);
            } else {
                to.setAtIndex(JAVA_DOUBLE_UNALIGNED, index, outputs[i]);
            }
        }
    }

    /** The outputs that reach past each signal's end, where it counts as zero, in the order that the keys first came. */
    private Batch tails() {
        int longest = filter.reach / down + 1;
        int count = Math.clamp(context.batchRows() / longest, 1, keys.size() - nextTail);
        try (BatchBuilder out = new BatchBuilder(
                context.pool(), context.label(), context.output().types(), count * longest)) {
            out.place("the resampled tail of key number");
            for (int end = nextTail + count; nextTail < end; nextTail++) {
                int at = out.rows();
                int left = (int) (Math.ceilDiv(seen(nextTail) * up, down) - due(seen(nextTail)));
                for (int i = 0; i < left; i++) {
                    lastRows.write(nextTail, out);
                    out.endRows(1, nextTail + 1L);
                }
                for (int element = 0; element < type.size(); element++) {
                    recall(nextTail, element, filter.span);
                    Arrays.fill(inputs, history, history + filter.span, 0);
                    emit(nextTail, element, out.column(column).data(), at, left);
                }
            }
            return out.build().good();
        }
    }

    private long seen(int key) {
        return records.page(key).get(JAVA_LONG_UNALIGNED, records.offset(key));
    }

    private long historyAt(int key, int element) {
        return records.offset(key) + HISTORY + (long) element * history * Double.BYTES;
    }

    /** How many outputs are complete after this many inputs. */
    private long due(long seen) {
        return Math.max(0, Math.ceilDiv(seen * up - filter.reach, down));
    }

    /** Where the filter of a key's next output ends, counted from its next input. */
    private int position(int key) {
        return (int) (due(seen(key)) * down + filter.reach - seen(key) * up);
    }

    @Override
    public void persist(State state) {
        keys.persist(state);
        records.persist(state);
        lastRows.persist(state);
        heldTime.persist(state);
    }

    @Override
    public void close() {
        held.clear();
        ready.clear();
        keys.close();
        records.close();
        lastRows.close();
    }
}
