package dev.millrace.engine.state;

import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.memory.Allocator;

/** The keys of a table that do not fit two words, one after another. Each is known by where it starts, with its size. */
final class Spellings implements AutoCloseable {
    private final Words words;
    private long used;

    Spellings(Allocator pool) {
        words = new Words(pool);
    }

    long add(Spelling key) {
        long start = used;
        words.reserve(start + 1 + key.size());
        words.set(used++, key.size());
        for (int i = 0; i < key.size(); i++) {
            words.set(used++, key.word(i));
        }
        return start;
    }

    boolean matches(long start, Spelling key) {
        boolean same = words.get(start) == key.size();
        for (int i = 0; same && i < key.size(); i++) {
            same = words.get(start + 1 + i) == key.word(i);
        }
        return same;
    }

    void copy(long start, Spelling to) {
        to.clear();
        for (long i = 0; i < words.get(start); i++) {
            to.add(words.get(start + 1 + i));
        }
    }

    /** Writes a key to a row of its columns. */
    void write(long start, ColumnBuilder[] columns, int row) {
        long word = start + 1;
        for (ColumnBuilder column : columns) {
            long value = words.get(word++);
            if (column.type().element() == DType.STRING) {
                column.setString(row, words.memory(), word * Long.BYTES, (int) value);
                word += Math.ceilDiv(value, Long.BYTES);
            } else {
                column.setLong(row, value);
            }
        }
    }

    /** Forgets all keys. Each can still be copied until what is added reaches it. */
    void clear() {
        used = 0;
    }

    void persist(State state) {
        used = state.keep(used);
        words.persist(state, used);
    }

    @Override
    public void close() {
        words.close();
    }
}
