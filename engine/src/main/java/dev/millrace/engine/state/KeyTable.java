package dev.millrace.engine.state;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.memory.Allocator;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Numbers keys from zero in the order that they first come, so that state can lie in plain arrays. A key may also have
 * a scope, such as a window's start, and is then another entry in each.
 *
 * <p>The table is open-addressed, and a slot is two words: the hash, and the entry's number plus one beside a tag of its
 * scope. A key of one number needs no comparison beyond those. Nothing is ever deleted singly: {@link #retain} renumbers
 * the entries that are still wanted.
 */
public final class KeyTable implements AutoCloseable {
    /** What a table of a few keys takes. */
    public static final long FIRST_BYTES = 4096;

    private static final int FIRST_SLOTS = 64;
    private static final int MOST_ENTRIES = 1 << 29;

    /** Rows are hashed, and their slots fetched, this many at a time, so that the cache misses overlap. */
    private static final int STRIDE = 256;

    private static final long CACHED_SLOTS = 1 << 15;

    private final Keys keys;

    /** Random, so that no input can be made to collide. Results do not depend on it. */
    private final long seed = ThreadLocalRandom.current().nextLong();

    private final Words slots;
    private final Words hashes;
    private final Words scopes;
    private final Words spellings;

    /** Where each entry's spelling ends; unused for a key of one number. */
    private final Words ends;

    private final long[] strideHashes = new long[STRIDE];
    private long mask = FIRST_SLOTS - 1;
    private int size;
    private int[] numbers = new int[0];

    /** Only keeps the JIT compiler from dropping the loads that fetch slots early. */
    long fetched;

    public KeyTable(Allocator pool, Schema schema, List<String> names) {
        keys = new Keys(schema, names);
        slots = new Words(pool);
        hashes = new Words(pool);
        scopes = new Words(pool);
        spellings = new Words(pool);
        ends = new Words(pool);
        rebuild();
    }

    public int size() {
        return size;
    }

    public long scope(int entry) {
        return scopes.get(entry);
    }

    /** The entry of each row's key. The array is valid until the next call, and may be longer than the batch. */
    public int[] resolve(Batch batch) {
        return resolve(keys, batch, null);
    }

    /** As {@link #resolve(Batch)}, with a scope for each row. */
    public int[] resolve(Batch batch, long[] scopeOfRow) {
        return resolve(keys, batch, scopeOfRow);
    }

    /** As {@link #resolve(Batch)}, for another stream whose key columns have the same types. */
    public int[] resolve(Keys columns, Batch batch, long @Nullable [] scopeOfRow) {
        if (numbers.length < batch.rows()) {
            numbers = new int[batch.rows()];
        }
        int rows = columns.of(batch).isUniform() && scopeOfRow == null ? 1 : batch.rows();
        for (int from = 0; from < rows; from += STRIDE) {
            resolve(columns, from, Math.min(STRIDE, rows - from), scopeOfRow);
        }
        Arrays.fill(numbers, rows, batch.rows(), numbers[0]);
        return numbers;
    }

    private void resolve(Keys columns, int from, int count, long @Nullable [] scopeOfRow) {
        columns.hash(seed, from, count, strideHashes);
        for (int i = 0; i < count; i++) {
            strideHashes[i] = scoped(strideHashes[i], scopeOfRow == null ? 0 : scopeOfRow[from + i]);
        }
        if (mask >= CACHED_SLOTS) {
            long sum = 0;
            for (int i = 0; i < count; i++) {
                sum += slots.get(2 * (strideHashes[i] & mask));
            }
            fetched += sum;
        }
        for (int i = 0; i < count; i++) {
            long scope = scopeOfRow == null ? 0 : scopeOfRow[from + i];
            int words = keys.isOneNumber ? 0 : columns.spell(from + i);
            int entry = find(strideHashes[i], scope, columns.words, words);
            numbers[from + i] = entry >= 0
                    ? entry
                    : add(
                            ~entry,
                            strideHashes[i],
                            scope,
                            columns.words,
                            keys.isOneNumber ? columns.spell(from + i) : words);
        }
    }

    /** The entry here, in a scope, of the key that an entry of another table has. */
    public int resolve(KeyTable other, int entry, long scope) {
        int words = (int) (other.end(entry) - other.start(entry));
        keys.reserve(words);
        for (int i = 0; i < words; i++) {
            keys.words[i] = other.spellings.get(other.start(entry) + i);
        }
        long hash = scoped(keys.hashWords(seed, words), scope);
        int found = find(hash, scope, keys.words, keys.isOneNumber ? 0 : words);
        return found >= 0 ? found : add(~found, hash, scope, keys.words, words);
    }

    private long scoped(long hash, long scope) {
        long spread = (scope + seed) * 0x9e37_79b9_7f4a_7c15L;
        return hash ^ spread ^ (spread >>> 32);
    }

    /** Gives the entry, or the complement of the empty slot where it belongs. */
    private int find(long hash, long scope, long[] words, int count) {
        int tag = Long.hashCode(scope);
        for (long slot = hash & mask; ; slot = (slot + 1) & mask) {
            long tagged = slots.get(2 * slot + 1);
            int entry = (int) tagged - 1;
            if (entry < 0) {
                return (int) ~slot;
            }
            if (slots.get(2 * slot) == hash
                    && (int) (tagged >>> 32) == tag
                    && (count == 0 || matches(entry, words, count))) {
                return entry;
            }
        }
    }

    /** Lengths are spelled out, so a kept key differs within its own words or not at all. */
    private boolean matches(int entry, long[] words, int count) {
        long start = start(entry);
        for (int i = 0; i < count; i++) {
            if (spellings.get(start + i) != words[i]) {
                return false;
            }
        }
        return true;
    }

    private int add(int slot, long hash, long scope, long[] words, int count) {
        if (size == MOST_ENTRIES) {
            throw new RunException("a step holds at most " + Messages.count(MOST_ENTRIES, "key") + " on each lane");
        }
        int entry = size++;
        long start = start(entry);
        for (int i = 0; i < count; i++) {
            spellings.put(start + i, words[i]);
        }
        if (!keys.isOneNumber) {
            ends.put(entry, start + count);
        }
        hashes.put(entry, hash);
        scopes.put(entry, scope);
        occupy(slot, entry);
        if (size > mask / 2) {
            mask = 2 * mask + 1;
            rebuild();
        }
        return entry;
    }

    private void occupy(long slot, int entry) {
        slots.set(2 * slot, hashes.get(entry));
        slots.set(2 * slot + 1, (long) Long.hashCode(scopes.get(entry)) << 32 | (entry + 1));
    }

    private void rebuild() {
        if (slots.memory().byteSize() < 2 * (mask + 1) * Long.BYTES) {
            slots.close();
        }
        slots.reserve(2 * (mask + 1)).asSlice(0, 2 * (mask + 1) * Long.BYTES).fill((byte) 0);
        for (int entry = 0; entry < size; entry++) {
            long slot = hashes.get(entry) & mask;
            while (slots.get(2 * slot + 1) != 0) {
                slot = (slot + 1) & mask;
            }
            occupy(slot, entry);
        }
    }

    /** Keeps the listed entries, in ascending order, and numbers them anew from zero. */
    public void retain(int[] entries) {
        long written = 0;
        long[] newEnds = new long[keys.isOneNumber ? 0 : entries.length];
        for (int i = 0; i < entries.length; i++) {
            for (long word = start(entries[i]); word < end(entries[i]); word++) {
                spellings.set(written++, spellings.get(word));
            }
            if (!keys.isOneNumber) {
                newEnds[i] = written;
            }
        }
        MemorySegment.copy(newEnds, 0, ends.memory(), JAVA_LONG_UNALIGNED, 0, newEnds.length);
        hashes.retain(entries, 1);
        scopes.retain(entries, 1);
        // The table stays as large as the last lot needed, as the next will be alike, and shrinks after a burst.
        mask = Math.min(mask, Math.max(FIRST_SLOTS, 4 * Long.highestOneBit(size)) - 1);
        size = entries.length;
        rebuild();
    }

    /** The key columns of the first {@code count} of the listed entries. */
    public List<Column> columns(Allocator pool, int[] entries, int count) {
        ColumnBuilder[] columns = keys.types.stream()
                .map(type -> new ColumnBuilder(pool, type, count))
                .toArray(ColumnBuilder[]::new);
        for (int row = 0; row < count; row++) {
            long word = start(entries[row]);
            for (ColumnBuilder column : columns) {
                long value = spellings.get(word++);
                if (column.type().element() == DType.STRING) {
                    column.setBytes(row, spellings.memory().asSlice(word * Long.BYTES, value));
                    word += Math.ceilDiv(value, Long.BYTES);
                } else {
                    column.setLong(row, value);
                }
            }
        }
        return Stream.of(columns).map(column -> column.build(count)).toList();
    }

    private long start(int entry) {
        return entry == 0 ? 0 : end(entry - 1);
    }

    private long end(int entry) {
        return keys.isOneNumber ? entry + 1L : ends.get(entry);
    }

    @Override
    public void close() {
        Stream.of(slots, hashes, scopes, spellings, ends).forEach(Words::close);
    }
}
