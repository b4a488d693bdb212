package dev.millrace.operators.core.keyed;

import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.memory.Region;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Off-heap records of one size, by number. They lie in pages, so that growing never moves or doubles them. */
public final class Records implements AutoCloseable {
    private static final long PAGE_BYTES = 256 << 10;

    private final Pool pool;
    private final long recordBytes;
    private final int pageShift;
    private final List<Region> pages = new ArrayList<>();
    private long[] addresses = new long[1];
    private int size;

    public Records(Pool pool, long recordBytes) {
        this.pool = pool;
        this.recordBytes = Math.ceilDiv(Math.max(1, recordBytes), Long.BYTES) * Long.BYTES;
        pageShift = Long.numberOfTrailingZeros(Long.highestOneBit(Math.max(1, PAGE_BYTES / this.recordBytes)));
    }

    /** Adds records of zeros until there are this many. */
    public void growTo(int count) {
        for (; size < count; size++) {
            if (offset(size) == 0) {
                pages.add(new Region(pool));
            }
            // Only the first page grows by steps, which keeps a few keys cheap.
            long bytes = pages.size() == 1 ? offset(size) + recordBytes : recordBytes << pageShift;
            pages.getLast().reserve(bytes).asSlice(offset(size), recordBytes).fill((byte) 0);
            addresses = addresses.length < pages.size() ? Arrays.copyOf(addresses, 2 * pages.size()) : addresses;
            addresses[pages.size() - 1] = pages.getLast().memory().address();
        }
    }

    /** Keeps the listed records, in ascending order, and numbers them anew from zero. */
    public void retain(int[] kept) {
        for (int i = 0; i < kept.length; i++) {
            MemorySegment.copy(page(kept[i]), offset(kept[i]), page(i), offset(i), recordBytes);
        }
        size = kept.length;
        while (pages.size() > Math.ceilDiv(size, 1 << pageShift)) {
            pages.removeLast().close();
        }
    }

    /** The memory that holds a record, valid until more are added. */
    public MemorySegment page(int record) {
        return pages.get(record >>> pageShift).memory();
    }

    /** Where a record starts in {@link Unchecked#MEMORY}, until more are added. */
    public long address(int record) {
        return addresses[record >>> pageShift] + offset(record);
    }

    /** Where a record starts in its page. */
    public long offset(int record) {
        return (record & ((1 << pageShift) - 1)) * recordBytes;
    }

    public void persist(State state) {
        growTo(state.keep(size));
        for (long first = 0; first < size; first += 1 << pageShift) {
            state.keep(page((int) first).asSlice(0, Math.min(size - first, 1 << pageShift) * recordBytes));
        }
    }

    @Override
    public void close() {
        pages.forEach(Region::close);
    }
}
