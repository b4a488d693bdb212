package dev.millrace;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.operators.core.keyed.KeyedRows;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A record, or none, for each key. Records are taken apart into columns off the heap. */
final class KeyStates<S> implements AutoCloseable {
    private final RowWriter<S> writer;
    private final RowReader<S> reader;
    private final KeyedRows rows;
    private final BatchBuilder oneRow;
    /** Stands for each row in turn, unless there are strings, whose text a batch owns. */
    private final @Nullable Batch reused;

    private BitSet present = new BitSet();

    KeyStates(Class<S> type, StepContext context) {
        writer = new RowWriter<>(type, Schema.empty());
        reader = new RowReader<>(type, writer.schema());
        rows = new KeyedRows(
                context.pool(),
                writer.schema(),
                IntStream.range(0, writer.schema().size()).toArray());
        oneRow = new BatchBuilder(
                Allocator.HEAP, context.label(), writer.schema().types(), 1);
        List<Type> types = writer.schema().types();
        reused = types.contains(Type.of(DType.STRING))
                ? null
                : new Batch(
                        1,
                        types.stream()
                                .map(field -> Column.allocate(Allocator.HEAP, field, 1))
                                .toList(),
                        Places.counting("row", 0));
    }

    void growTo(int keys) {
        rows.growTo(keys);
    }

    boolean has(int key) {
        return present.get(key);
    }

    Optional<S> get(int key) {
        if (!has(key)) {
            return Optional.empty();
        }
        if (reused == null) {
            rows.write(key, oneRow);
            return Optional.of(reader.read(takeRow(), 0));
        }
        for (int column = 0; column < reused.columns().size(); column++) {
            reused.column(column).data().copyFrom(rows.bytes(key, column));
        }
        return Optional.of(reader.read(reused, 0));
    }

    void put(int key, S state) {
        String problem = writer.write(state, oneRow);
        if (problem != null) {
            throw new RunException("in the state, " + problem);
        }
        present.set(key);
        if (reused == null) {
            rows.store(key, takeRow(), 0);
            return;
        }
        for (int column = 0; column < reused.columns().size(); column++) {
            rows.store(
                    key,
                    column,
                    oneRow.column(column)
                            .data()
                            .asSlice(0, writer.schema().type(column).bytes()));
        }
    }

    private Batch takeRow() {
        oneRow.endRows(1, 0);
        return oneRow.build().good();
    }

    void remove(int key) {
        present.clear(key);
    }

    void retain(int[] kept) {
        rows.retain(kept);
        BitSet renumbered = new BitSet();
        IntStream.range(0, kept.length).filter(key -> has(kept[key])).forEach(renumbered::set);
        present = renumbered;
    }

    void persist(State state) {
        rows.persist(state);
        present = BitSet.valueOf(state.keep(present.toLongArray()));
    }

    @Override
    public void close() {
        rows.close();
    }
}
