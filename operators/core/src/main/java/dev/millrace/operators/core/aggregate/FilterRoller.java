package dev.millrace.operators.core.aggregate;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import dev.millrace.engine.batch.Column;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.memory.Unchecked;
import dev.millrace.operators.core.keyed.KeyRuns;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Runs each key's values through a {@link Cascade}. A row is a chunk along one axis, and its other axes are channels.
 * A batch is laid out as one signal for each key and channel, filtered, and put back.
 */
final class FilterRoller implements Roller {
    private final Allocator pool;
    private final Type type;
    private final int column;
    private final int elements;
    private final Cells delays;
    private final Cascade cascade;
    private final int length;
    private final int inner;
    private final int channels;
    private double[] samples = new double[0];

    FilterRoller(Measure measure, Measure.Filtered filter, StepContext context) {
        pool = context.pool();
        type = measure.type();
        column = context.inputs().getFirst().indexOf(measure.input());
        elements = type.size();
        Shape shape = type.shape();
        cascade = new Cascade(filter.sections());
        length = type.isScalar() ? 1 : shape.dim(filter.axis());
        inner = type.isScalar()
                ? 1
                : shape.axes(filter.axis() + 1, shape.rank()).size();
        channels = elements / length;
        delays = new Cells(pool, (long) channels * cascade.stateWords);
    }

    @Override
    public List<Column> roll(KeyedBatch rows) {
        delays.growTo(rows.keys);
        KeyRuns runs = rows.runs();
        int[] pieces = pieces(runs, rows.restarts);
        int count = pieces.length - 1;
        int stateWords = (int) delays.width;
        int[] starts = new int[count * channels + 1];
        double[] states = new double[count * stateWords];
        samples = samples.length < rows.size * elements ? new double[rows.size * elements] : samples;
        for (int piece = 0; piece < count; piece++) {
            if (!rows.restarts.get(runs.rows[pieces[piece]])) {
                long from = delays.at(runs.keyAt(pieces[piece])) * Long.BYTES;
                MemorySegment.copy(
                        Unchecked.MEMORY, JAVA_DOUBLE_UNALIGNED, from, states, piece * stateWords, stateWords);
            }
            for (int signal = piece * channels; signal < (piece + 1) * channels; signal++) {
                starts[signal + 1] = starts[signal] + (pieces[piece + 1] - pieces[piece]) * length;
            }
        }
        Column results = Column.allocate(pool, type, rows.size);
        move(runs.rows, pieces, rows.batch.column(column).data(), true);
        cascade.filter(samples, starts, states);
        move(runs.rows, pieces, results.data(), false);
        for (int piece = 0; piece < count; piece++) {
            long to = delays.at(runs.keyAt(pieces[piece])) * Long.BYTES;
            MemorySegment.copy(states, piece * stateWords, Unchecked.MEMORY, JAVA_DOUBLE_UNALIGNED, to, stateWords);
        }
        return List.of(results);
    }

    /** Where the runs start, and where a key starts afresh within one; and then their end. */
    private static int[] pieces(KeyRuns runs, BitSet restarts) {
        int[] starts = new int[runs.count() + restarts.cardinality() + 1];
        int count = 0;
        for (int run = 0; run < runs.count(); run++) {
            starts[count++] = runs.start(run);
            for (int i = runs.start(run) + 1; !restarts.isEmpty() && i < runs.start(run + 1); i++) {
                if (restarts.get(runs.rows[i])) {
                    starts[count++] = i;
                }
            }
        }
        starts[count] = runs.rows.length;
        return Arrays.copyOf(starts, count + 1);
    }

    /** Copies a column to the samples, or back. */
    private void move(int[] rows, int[] pieces, MemorySegment column, boolean inwards) {
        int at = 0;
        for (int piece = 0; piece + 1 < pieces.length; piece++) {
            for (int channel = 0; channel < channels; channel++) {
                long offset = (long) channel / inner * length * inner + channel % inner;
                for (int i = pieces[piece]; i < pieces[piece + 1]; i++, at += length) {
                    moveChunk(column, (long) rows[i] * elements + offset, at, inwards);
                }
            }
        }
    }

    private void moveChunk(MemorySegment column, long first, int at, boolean inwards) {
        if (length == 1 || inner > 1) {
            for (int i = 0; i < length; i++) {
                if (inwards) {
                    samples[at + i] = column.getAtIndex(JAVA_DOUBLE_UNALIGNED, first + (long) i * inner);
                } else {
                    column.setAtIndex(JAVA_DOUBLE_UNALIGNED, first + (long) i * inner, samples[at + i]);
                }
            }
        } else if (inwards) {
            MemorySegment.copy(column, JAVA_DOUBLE_UNALIGNED, first * Double.BYTES, samples, at, length);
        } else {
            MemorySegment.copy(samples, at, column, JAVA_DOUBLE_UNALIGNED, first * Double.BYTES, length);
        }
    }

    @Override
    public long cells() {
        return delays.size();
    }

    @Override
    public void retain(int[] kept) {
        delays.retain(kept);
    }

    @Override
    public void persist(State state) {
        delays.persist(state);
    }

    @Override
    public void close() {
        delays.close();
    }
}
