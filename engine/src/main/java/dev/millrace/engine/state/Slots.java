package dev.millrace.engine.state;

import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.memory.Region;
import dev.millrace.engine.memory.Unchecked;

/**
 * The index of a key table, with open addressing. A hash's low bits say where its search starts. A slot is zero, or holds the
 * hash with an entry's number plus one in place of those bits, so that as many slots as can be fit the cache.
 */
final class Slots implements AutoCloseable {
    static final int MOST_ENTRIES = 1 << 29;

    private static final int FEWEST = 64;

    /** Fewer slots than this are kept sparse, as a search that goes on is a mispredicted branch. */
    private static final int SPARSE_BELOW = 1 << 16;

    private final Region slots;
    private long address;
    private int mask;

    Slots(Allocator pool) {
        slots = new Region(pool);
        clear(0);
    }

    /** How many entries it can take. */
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
        long bytes = (long) count * Integer.BYTES;
        if (slots.memory().byteSize() < bytes) {
            slots.close();
        }
        address = Unchecked.addressOf(slots.reserve(bytes).asSlice(0, bytes).fill((byte) 0));
        mask = count - 1;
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
        return hash & mask;
    }

    int next(int slot) {
        return (slot + 1) & mask;
    }

    /** The first slot, from one on, that may have a hash or is free. */
    int seek(int first, int hash) {
        int slot = first;
        for (int held = read(slot); ((held ^ hash) & ~mask) != 0 && held != 0; held = read(slot)) {
            slot = next(slot);
        }
        return slot;
    }

    /** Gives -1 for a free slot. */
    int entry(int slot) {
        return (read(slot) & mask) - 1;
    }

    private int read(int slot) {
        return Unchecked.getInt(address + (long) slot * Integer.BYTES);
    }

    void occupy(int slot, int hash, int entry) {
        Unchecked.setInt(address + (long) slot * Integer.BYTES, (hash & ~mask) | (entry + 1));
    }

    /** Unless the slots fit their half of the cache, {@link Words#fetch fetches} those of some keys, and then the entries in them. */
    void fetch(Keys keys, int count, Words entries, int width) {
        if ((mask + 1L) * Integer.BYTES > Words.CACHED_BYTES / 2) {
            int[] likely = keys.likelyEntries;
            for (int i = 0; i < count; i++) {
                likely[i] = read(home(keys.hashes[i]));
            }
            for (int i = 0; i < count; i++) {
                // The first entry stands in for another hash's, without a branch.
                int differences = ((likely[i] ^ keys.hashes[i]) & ~mask) >>> 1;
                likely[i] = ((likely[i] & mask) - 1) & ((differences - 1) >> (Integer.SIZE - 1));
            }
            entries.fetch(likely, 0, count, width);
        }
    }

    @Override
    public void close() {
        slots.close();
    }
}
