package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.state.Words;
import java.lang.foreign.MemorySegment;
import java.util.function.LongUnaryOperator;

/** Numbered pieces of state, off the heap and of one size. Each starts as a copy of the {@link #BLANK} one. */
final class Cells implements AutoCloseable {
    /** It is all zeros until it is set, and must not change once there are others. */
    static final int BLANK = -1;

    /** In words. */
    final long width;

    private final Words words;
    private int size;

    Cells(Allocator pool, long width) {
        this.width = width;
        words = new Words(pool);
        words.reserve(width).fill((byte) 0);
    }

    int size() {
        return size;
    }

    /** A cell's first word, for {@link Words#read}, until there are more cells. */
    long at(int cell) {
        return words.origin() + (cell + 1L) * width;
    }

    /** Adds blank cells, and gives the first of them. */
    int add(long count) {
        if (count > Integer.MAX_VALUE - 1 - size) {
            throw new RunException(
                    "a step holds at most " + Messages.count(Integer.MAX_VALUE, "row") + " on each lane");
        }
        int first = size;
        words.reserve((first + count + 1L) * width);
        size += (int) count;
        // One cell is cleared, and copied in ever larger pieces.
        copy(BLANK, first, (int) Math.min(1, count));
        for (long done = 1; done < count; done *= 2) {
            copy(first, first + (int) done, (int) Math.min(done, count - done));
        }
        return first;
    }

    void growTo(int count) {
        if (count > size) {
            add(count - size);
        }
    }

    void clear(int cell) {
        for (long word = 0, from = at(BLANK), to = at(cell); word < width; word++) {
            Words.write(to + word, Words.read(from + word));
        }
    }

    void copy(int from, int to, int count) {
        long bytes = width * Long.BYTES;
        MemorySegment.copy(words.memory(), (from + 1L) * bytes, words.memory(), (to + 1L) * bytes, count * bytes);
    }

    /** See {@link Words#fetch}. */
    void fetch(int[] cells, int from, int to) {
        words.fetch(width, cells, from, to, width);
    }

    /** Drops the cells from this one on. */
    void truncate(int count) {
        size = count;
    }

    /** Keeps the listed cells, in ascending order, and numbers them anew from zero. */
    void retain(int[] kept) {
        for (int first = 0, end = 1; first < kept.length; first = end++) {
            while (end < kept.length && kept[end] == kept[end - 1] + 1) {
                end++;
            }
            copy(kept[first], first, end - first);
        }
        size = kept.length;
    }

    /** Changes one word of every cell. */
    void replaceAll(long offset, LongUnaryOperator replacement) {
        for (int cell = 0; cell < size; cell++) {
            Words.write(at(cell) + offset, replacement.applyAsLong(Words.read(at(cell) + offset)));
        }
    }

    void persist(State state) {
        size = state.keep(size);
        words.persist(state, (size + 1L) * width);
    }

    @Override
    public void close() {
        words.close();
    }
}
