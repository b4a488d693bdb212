package dev.millrace.operators.core;

import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.memory.Region;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Off-heap records of one size, by number. They lie in pages, so that growing never moves or doubles them. */
final class Records implements AutoCloseable {
    private static final long PAGE_BYTES = 256 << 10;

    private final Pool pool;
    private final long recordBytes;
    private final int pageShift;
    private final List<Region> pages = new ArrayList<>();
    private int size;

    Records(Pool pool, long recordBytes) {
        this.pool = pool;
        this.recordBytes = Math.ceilDiv(Math.max(1, recordBytes), Long.BYTES) * Long.BYTES;
        pageShift = Long.numberOfTrailingZeros(Long.highestOneBit(Math.max(1, PAGE_BYTES / this.recordBytes)));
    }

    /** Adds records of zeros until there are this many. */
    void growTo(int count) {
        for (; size < count; size++) {
            if (offset(size) == 0) {
                pages.add(new Region(pool));
            }
            // Only the first page grows by steps, which keeps a few keys cheap.
            long bytes = pages.size() == 1 ? offset(size) + recordBytes : recordBytes << pageShift;
            pages.getLast().reserve(bytes).asSlice(offset(size), recordBytes).fill((byte) 0);
        }
    }

    /** The memory that holds a record, valid until more are added. */
    MemorySegment page(int record) {
        return pages.get(record >>> pageShift).memory();
    }

    /** Where a record starts in its page. */
    long offset(int record) {
        return (record & ((1 << pageShift) - 1)) * recordBytes;
    }

    @Override
    public void close() {
        pages.forEach(Region::close);
    }
}
