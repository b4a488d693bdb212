package dev.millrace.operators.core.keyed;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.memory.Unchecked;
import dev.millrace.engine.state.Words;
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

    /** Makes it this many rows, each of which must then be {@link #set}. */
    void reserve(int count) {
        if (count > rowOf.length) {
            sourceOf = new int[count];
            rowOf = new int[count];
        }
        size = count;
    }

    void set(int position, int source, int row) {
        sourceOf[position] = source;
        rowOf[position] = row;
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
        if (to.type().element() == DType.STRING) {
            copyStrings(from, to);
        } else if (to.type().isScalar() && to.type().bytes() == Long.BYTES) {
            copyWords(origins(from), Words.originOf(to.data()));
        } else {
            copyRows(from, Unchecked.addressOf(to.data()), to.type().bytes());
        }
        return to.build(size);
    }

    static long[] origins(Column[] columns) {
        return Stream.of(columns)
                .mapToLong(column -> Words.originOf(column.data()))
                .toArray();
    }

    private void copyWords(long[] from, long to) {
        for (int i = 0; i < size; i++) {
            Words.write(to + i, Words.read(from[sourceOf[i]] + rowOf[i]));
        }
    }

    private void copyRows(Column[] columns, long to, long width) {
        long[] from = Stream.of(columns)
                .mapToLong(column -> Unchecked.addressOf(column.data()))
                .toArray();
        for (int i = 0; i < size; i++) {
            Unchecked.copy(from[sourceOf[i]] + rowOf[i] * width, to + i * width, width);
        }
    }

    private void copyStrings(Column[] from, ColumnBuilder to) {

        MemorySegment[] texts = Stream.of(from).map(Column::text).toArray(MemorySegment[]::new);
        // The offsets come first, in a loop of their own, where their cache misses overlap.
        long picked = Words.originOf(to.data());
        copyWords(origins(from), picked);
        for (int i = 0; i < size; i++) {
            to.copyString(i, texts[sourceOf[i]], Words.read(picked + i));
        }
    }

    /** The places of the rows, whose batches must all count the same thing. */
    Places places(Allocator pool) {
        Places[] from = sources.stream().map(Batch::places).toArray(Places[]::new);
        if (Stream.of(from).allMatch(places -> places.listed().isPresent())) {
            Column copy = Column.allocate(pool, Type.of(DType.I64), size);
            copyWords(
                    origins(Stream.of(from)
                            .map(places -> places.listed().orElseThrow())
                            .toArray(Column[]::new)),
                    Words.originOf(copy.data()));
            return Places.listed(from[0].prefix(), copy);
        }
        long[] positions = new long[size];
        for (int i = 0; i < size; i++) {
            positions[i] = from[sourceOf[i]].position(rowOf[i]);
        }
        return Places.listed(from[0].prefix(), Longs.column(pool, DType.I64, size, positions));
    }
}
