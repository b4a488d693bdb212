package dev.millrace.engine.state;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.memory.Region;
import dev.millrace.engine.memory.Unchecked;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** A growing off-heap array of 64-bit words, which hold longs or doubles. Words that were never set hold anything. */
public final class Words implements AutoCloseable {
    /** How many entries to {@link #fetch} ahead of their use. */
    public static final int STRIDE = 512;

    static final long CACHED_BYTES = 512 << 10;

    /** Only keeps the JIT compiler from dropping the loads that fetch entries. */
    long fetched;

    private final Region region;

    private long origin;
    private long capacity;

    public Words(Allocator allocator) {
        region = new Region(allocator);
    }

    /** Makes room for this many words, and gives their memory, which is valid until it next grows. */
    public MemorySegment reserve(long count) {
        if (count > capacity) {
            origin = originOf(region.reserve(count * Long.BYTES));
            capacity = memory().byteSize() / Long.BYTES;
        }
        return memory();
    }

    public MemorySegment memory() {
        return region.memory();
    }

    /** The index of the first word in {@link Unchecked#MEMORY}, until the array next grows. */
    public long origin() {
        return origin;
    }

    /** As {@link #origin}, for a column of words. */
    public static long originOf(MemorySegment words) {
        if (Unchecked.addressOf(words) % Long.BYTES != 0) {
            throw new IllegalArgumentException("the words must be aligned");
        }
        return words.address() / Long.BYTES;
    }

    /** The word at an index in {@link Unchecked#MEMORY}. */
    public static long read(long index) {
        return Unchecked.MEMORY.get(JAVA_LONG_UNALIGNED, index << 3);
    }

    public static void write(long index, long value) {
        Unchecked.MEMORY.set(JAVA_LONG_UNALIGNED, index << 3, value);
    }

    /** How many words it has room for. */
    long capacity() {
        return capacity;
    }

    public long get(long index) {
        return read(origin + Objects.checkIndex(index, capacity));
    }

    public void set(long index, long value) {
        write(origin + Objects.checkIndex(index, capacity), value);
    }

    /** Sets a word that may lie past the end. */
    public void put(long index, long value) {
        reserve(index + 1);
        set(index, value);
    }

    /**
     * Reads the listed entries, each of some words, in a loop with nothing else in it. Their cache misses then overlap,
     * where the work that follows would meet them one by one. Arrays that fit the cache are left alone.
     */
    public void fetch(int[] entries, int from, int to, long width) {
        fetch(0, entries, from, to, width);
    }

    /** As {@link #fetch(int[], int, int, long)}, for entries that are counted from some word. */
    public void fetch(long first, int[] entries, int from, int to, long width) {
        long sum = 0;
        for (int i = fitsCache() ? to : from; i < to; i++) {
            long at = origin + first + Math.max(0, entries[i]) * width;
            // An entry may lie across two cache lines.
            sum += read(at) + read(at + width - 1);
        }
        fetched += sum;
    }

    private boolean fitsCache() {
        return capacity * Long.BYTES <= CACHED_BYTES;
    }

    /** Moves the listed entries, in ascending order and each of some words, to the front. */
    public void retain(int[] entries, int width) {
        for (int i = 0; i < entries.length; i++) {
            for (int word = 0; word < width; word++) {
                set((long) i * width + word, get((long) entries[i] * width + word));
            }
        }
    }

    /** Saves or restores the first words. */
    public void persist(State state, long count) {
        state.keep(reserve(count).asSlice(0, count * Long.BYTES));
    }

    @Override
    public void close() {
        region.close();
        capacity = 0;
    }
}
