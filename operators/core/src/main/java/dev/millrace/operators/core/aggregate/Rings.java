package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.state.Words;
import dev.millrace.operators.core.keyed.Ordering;
import java.util.Arrays;

/**
 * For each key, some {@link Cells}: a header, and a ring with a slot for each row that it holds. Rows are numbered as they
 * are pushed. A ring grows by doubling, so a key with few rows costs little. One key is selected at a time.
 */
final class Rings implements AutoCloseable {
    /** The header's cell, and in the upper half the number of slots less one. */
    private static final int PLACE = 0;

    private static final int OLDEST = 1;
    private static final int NEXT = 2;
    private static final int MARK = 3;
    private static final int FIELDS = 4;

    private final Cells cells;
    private final Words fields;

    private int keys;

    private long selected;
    private int header;
    private int mask;
    private long oldest;
    private long next;

    /** The cells stay their owner's. */
    Rings(Allocator pool, Cells cells) {
        this.cells = cells;
        fields = new Words(pool);
    }

    /** Adds empty rings until there are this many. */
    void growTo(int count) {
        if (count > keys) {
            fields.reserve((long) FIELDS * count)
                    .asSlice((long) FIELDS * keys * Long.BYTES, (long) FIELDS * (count - keys) * Long.BYTES)
                    .fill((byte) 0);
            for (int cell = cells.add(2L * (count - keys)); keys < count; keys++, cell += 2) {
                fields.set((long) FIELDS * keys + PLACE, cell);
            }
        }
    }

    void select(int key) {
        selected = fields.origin() + (long) FIELDS * key;
        long place = Words.read(selected + PLACE);
        header = (int) place;
        mask = (int) (place >>> Integer.SIZE);
        oldest = Words.read(selected + OLDEST);
        next = Words.read(selected + NEXT);
    }

    int header() {
        return header;
    }

    /** The number of slots less one. */
    int mask() {
        return mask;
    }

    /** The cell of a row. */
    int slot(long number) {
        return header + 1 + ((int) number & mask);
    }

    /** The number of the first row that is held. */
    long oldest() {
        return oldest;
    }

    /** The number that the next row will have. */
    long next() {
        return next;
    }

    /** A number that the owner keeps for the key. It starts at zero. */
    long mark() {
        return Words.read(selected + MARK);
    }

    void mark(long number) {
        Words.write(selected + MARK, number);
    }

    /** Whether {@link #push} would move the key's cells. */
    boolean isFull(int most) {
        return next - oldest > mask && most - 1 > mask;
    }

    /** Adds a row, keeps at most so many with it, and gives its number. */
    long push(int most) {
        if (isFull(most)) {
            grow();
        }
        oldest = Math.max(oldest, ++next - most);
        Words.write(selected + OLDEST, oldest);
        Words.write(selected + NEXT, next);
        return next - 1;
    }

    /** Both halves get a copy, so that every number, a negative one too, finds what it found before. */
    private void grow() {
        int slots = mask + 1;
        int start = cells.add(1 + 2L * slots);
        cells.copy(header, start, 1 + slots);
        cells.copy(header + 1, start + 1 + slots, slots);
        place(start, 2 * slots - 1);
    }

    private void place(int start, int slotMask) {
        header = start;
        mask = slotMask;
        Words.write(selected + PLACE, (long) mask << Integer.SIZE | header);
    }

    /** Keeps the listed keys, in ascending order, and closes up the gaps. */
    void retain(int[] kept) {
        fields.retain(kept, FIELDS);
        keys = kept.length;
        long[] starts = new long[keys];
        Arrays.setAll(starts, key -> (int) fields.get((long) FIELDS * key + PLACE));
        int used = 0;
        for (int key : Ordering.of(starts)) {
            select(key);
            cells.copy(header, used, mask + 2);
            place(used, mask);
            used += mask + 2;
        }
        cells.truncate(used);
    }

    void persist(State state) {
        keys = state.keep(keys);
        fields.persist(state, (long) FIELDS * keys);
    }

    @Override
    public void close() {
        fields.close();
    }
}
