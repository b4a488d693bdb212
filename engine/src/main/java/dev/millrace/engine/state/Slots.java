package dev.millrace.engine.state;

import dev.millrace.engine.memory.Allocator;

/**
 * The index of a key table, with open addressing. A slot is zero, or holds a hash and an entry's number plus one. A hash's
 * top bits say where its search starts, so doubling the slots takes one pass in order.
 */
final class Slots implements AutoCloseable {
    static final int MOST_ENTRIES = 1 << 29;

    private static final int FEWEST = 64;

    /** Fewer slots than this are kept sparse, as a search that goes on is a mispredicted branch. */
    private static final int SPARSE_BELOW = 1 << 15;

    private final Allocator pool;

    private Words slots;
    private long origin;
    private int mask;
    private int shift;

    Slots(Allocator pool) {
        this.pool = pool;
        slots = new Words(pool);
        clear(0);
    }

    /** How many entries it takes before it must grow. */
    int room() {
        return roomIn(mask + 1);
    }

    private static int roomIn(int count) {
        return count / (count < SPARSE_BELOW ? 8 : 2);
    }

    /** Frees all slots, and leaves room for so many entries. */
    void clear(int entries) {
        int count = FEWEST;
        while (roomIn(count) < entries) {
            count *= 2;
        }
        if (slots.capacity() < count) {
            slots.close();
        }
        slots.reserve(count).asSlice(0, (long) count * Long.BYTES).fill((byte) 0);
        origin = slots.origin();
        mask = count - 1;
        shift = Integer.numberOfLeadingZeros(mask);
    }

    void grow() {
        int count = mask + 1;
        try (Words old = slots) {
            slots = new Words(pool);
            clear(room() + 1);
            for (int slot = 0; slot < count; slot++) {
                long held = Words.read(old.origin() + slot);
                if (held != 0) {
                    add((int) (held >>> Integer.SIZE), (int) held - 1);
                }
            }
        }
    }

    /** Adds an entry that is known to be new. */
    void add(int hash, int entry) {
        int slot = home(hash);
        while (entry(slot) >= 0) {
            slot = next(slot);
        }
        occupy(slot, hash, entry);
    }

    int home(int hash) {
        return hash >>> shift;
    }

    int next(int slot) {
        return (slot + 1) & mask;
    }

    /** The first slot, from one on, that has a hash or is free. */
    int seek(int first, int hash) {
        int slot = first;
        for (long held = Words.read(origin + slot);
                (int) (held >>> Integer.SIZE) != hash && held != 0;
                held = Words.read(origin + slot)) {
            slot = next(slot);
        }
        return slot;
    }

    /** Gives -1 for a free slot. */
    int entry(int slot) {
        return (int) Words.read(origin + slot) - 1;
    }

    void occupy(int slot, int hash, int entry) {
        Words.write(origin + slot, (long) hash << Integer.SIZE | (entry + 1));
    }

    /** Unless the slots fit the cache, {@link Words#fetch fetches} those of some hashes, and then the entries in them. */
    void fetch(int[] hashes, int count, Words entries, int width) {
        if (!slots.fitsCache()) {
            int[] held = new int[count];
            for (int i = 0; i < count; i++) {
                held[i] = entry(home(hashes[i]));
            }
            entries.fetch(held, 0, count, width);
        }
    }

    @Override
    public void close() {
        slots.close();
    }
}
