package dev.millrace.operators.core.keyed;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.memory.Allocator;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rows chosen from several batches of one schema, to be copied into one. The batches are borrowed. */
public final class Picks {
    private final List<Batch> sources = new ArrayList<>();
    private int[] sourceOf = new int[64];
    private int[] rowOf = new int[64];
    private int size;

    /** Gives the number by which to pick from a batch. */
    public int source(Batch batch) {
        sources.add(batch);
        return sources.size() - 1;
    }

    public void add(int source, int row) {
        if (size == rowOf.length) {
            sourceOf = Arrays.copyOf(sourceOf, 4 * size);
            rowOf = Arrays.copyOf(rowOf, 4 * size);
        }
        sourceOf[size] = source;
        rowOf[size++] = row;
    }

    public int size() {
        return size;
    }

    public void clear() {
        sources.clear();
        size = 0;
    }

    /** Copies of the first columns. */
    public List<Column> columns(Allocator pool, int count) {
        return IntStream.range(0, count)
                .mapToObj(index -> column(pool, index))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** A copy of one column. Strings get a text of their own, so that it keeps nothing else alive. */
    public Column column(Allocator pool, int index) {
        Column[] from = sources.stream().map(batch -> batch.column(index)).toArray(Column[]::new);
        ColumnBuilder to = new ColumnBuilder(pool, from[0].type(), size);
        if (to.type().bytes() == Long.BYTES && to.type().element() != DType.STRING) {
            copyWords(Stream.of(from).map(Column::data).toArray(MemorySegment[]::new), to.data());
        } else {
            for (int i = 0; i < size; i++) {
                to.copy(from[sourceOf[i]], rowOf[i], 1, i);
            }
        }
        return to.build(size);
    }

    private void copyWords(MemorySegment[] from, MemorySegment to) {
        for (int i = 0; i < size; i++) {
            to.setAtIndex(JAVA_LONG_UNALIGNED, i, from[sourceOf[i]].getAtIndex(JAVA_LONG_UNALIGNED, rowOf[i]));
        }
    }

    /** The places of the rows, whose batches must all count the same thing. */
    public Places places(Allocator pool) {
        Places[] from = sources.stream().map(Batch::places).toArray(Places[]::new);
        long[] positions = new long[size];
        for (int i = 0; i < size; i++) {
            positions[i] = from[sourceOf[i]].position(rowOf[i]);
        }
        return Places.listed(from[0].prefix(), Longs.column(pool, DType.I64, size, positions));
    }
}
