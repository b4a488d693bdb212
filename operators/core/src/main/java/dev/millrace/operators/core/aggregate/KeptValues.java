package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.state.Words;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Keeps every value, for exact quantiles. A state is a count and the newest of a ring of chunks, which lie in memory of
 * this fold's own, so a cell must be {@link #release released} before it is dropped. A state changes where it lies, and
 * is known by the list that names its cell. That serves event-time windows, which merge into the earlier cell.
 */
final class KeptValues extends JavaFold<Integer> implements AutoCloseable {
    static final int WORDS = 2;

    private static final int NEWEST = 1;

    /** A chunk is the word at which the next starts, and then this many values. The oldest follows the newest. */
    private static final int CHUNK = 15;

    private static final long NONE = -1;

    private final List<Double> fractions;
    private final Words chunks;
    private final Words scratch;
    private long used;
    private long firstFree = NONE;

    KeptValues(List<Double> fractions, Part part, long cellWords, Allocator pool) {
        super(part, cellWords);
        this.fractions = fractions;
        chunks = new Words(pool);
        scratch = new Words(pool);
    }

    @Override
    public void blank(long cell) {}

    @Override
    public Integer load(int list) {
        return list;
    }

    @Override
    public Integer row() {
        throw new UnsupportedOperationException("a rolling window ranks its values in heaps");
    }

    @Override
    public Integer addRow(Integer list) {
        long value = value();
        if (!Ranks.isMissing(value)) {
            append(state(list), Ranks.key(value));
        }
        return list;
    }

    @Override
    public Integer merge(Integer earlier, Integer later) {
        long count = gather(state(later));
        for (long i = 0; i < count; i++) {
            append(state(earlier), scratch.get(i));
        }
        return earlier;
    }

    @Override
    public Integer store(int list, Integer state) {
        return state;
    }

    @Override
    public void report(Integer list) {
        long count = gather(state(list));
        for (int i = 0; i < fractions.size(); i++) {
            result(i, count == 0 ? Double.NaN : Ranks.quantile(scratch.origin(), count, fractions.get(i)));
        }
    }

    private void append(long state, long key) {
        long count = Words.read(state);
        long newest = word(state, NEWEST);
        if (count % CHUNK == 0) {
            long chunk = allocate();
            long last = count == 0 ? chunk : Words.read(newest);
            chunks.set(chunk, chunks.get(last));
            chunks.set(last, chunk);
            Words.write(newest, chunk);
        }
        chunks.set(Words.read(newest) + 1 + count % CHUNK, key);
        Words.write(state, count + 1);
    }

    private long allocate() {
        long chunk = firstFree;
        if (chunk == NONE) {
            chunks.reserve(used + 1 + CHUNK);
            chunk = used;
            used += 1 + CHUNK;
        } else {
            firstFree = chunks.get(chunk);
        }
        return chunk;
    }

    /** Frees the chunks of a cell, at its first word. */
    void release(long cell) {
        for (int element = 0; element < part.measure().elements(); element++) {
            long state = cell + part.word(0, element);
            if (Words.read(state) > 0) {
                long newest = Words.read(word(state, NEWEST));
                long oldest = chunks.get(newest);
                chunks.set(newest, firstFree);
                firstFree = oldest;
            }
        }
    }

    /** Copies a state's keys to the scratch space, and counts them. */
    private long gather(long state) {
        long count = Words.read(state);
        MemorySegment to = scratch.reserve(count);
        long chunk = Words.read(word(state, NEWEST));
        for (long first = 0; first < count; first += CHUNK) {
            chunk = chunks.get(chunk);
            MemorySegment.copy(
                    chunks.memory(),
                    (chunk + 1) * Long.BYTES,
                    to,
                    first * Long.BYTES,
                    Math.min(CHUNK, count - first) * Long.BYTES);
        }
        return count;
    }

    void persist(State state) {
        used = state.keep(used);
        firstFree = state.keep(firstFree);
        chunks.persist(state, used);
    }

    @Override
    public void close() {
        chunks.close();
        scratch.close();
    }
}
