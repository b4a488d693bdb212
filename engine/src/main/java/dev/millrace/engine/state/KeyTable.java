package dev.millrace.engine.state;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.memory.Allocator;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/**
 * Numbers keys from zero in the order that they first come, so that state can lie in plain arrays. A key may also have
 * a scope, such as a window's start, and is then another entry in each. Nothing is ever deleted singly: {@link #retain}
 * renumbers the entries that are still wanted.
 */
public final class KeyTable implements AutoCloseable {
    /** What a table of a few keys takes. */
    public static final long FIRST_BYTES = 4096;

    /** An entry is its scope and its {@link Keys words}. Where the key is spelled, the high word also says where. */
    private static final int SCOPE = 0;

    private static final int LOW = 1;

    /** Left out for a key of one number. */
    private static final int HIGH = 2;

    private static final long[] NO_SCOPE = {0};

    private final Keys keys;

    /** For its own entries, which may be indexed in the middle of a stride of rows. */
    private final Keys known;

    private final int width;
    private final Words entries;
    private final Spellings spellings;
    private final Slots slots;
    private final RecentKeys recent;

    /** The caches of {@link #find}. They also know which keys are absent, so any change outdates them. */
    private final Queue<RecentKeys> idleFinders = new ConcurrentLinkedQueue<>();

    /** Random, so that no input can be made to collide. Results do not depend on it. */
    private long seed = ThreadLocalRandom.current().nextLong();

    private int size;
    private int[] numbers = new int[0];

    public KeyTable(Allocator pool, Schema schema, List<String> names) {
        keys = new Keys(schema, names);
        known = new Keys(schema, names);
        width = keys.isOneNumber ? HIGH : HIGH + 1;
        entries = new Words(pool);
        spellings = new Spellings(pool);
        slots = new Slots(pool);
        recent = new RecentKeys();
    }

    public int size() {
        return size;
    }

    public long scope(int entry) {
        return get(entry, SCOPE);
    }

    /** The entry of each row's key. The array is valid until the next call, and may be longer than the batch. */
    public int[] resolve(Batch batch) {
        return resolve(keys, batch);
    }

    /** As {@link #resolve(Batch)}, with a scope for each row, or a single one for all. */
    public int[] resolve(Batch batch, long[] scopes) {
        return resolve(keys, batch, scopes);
    }

    /** As {@link #resolve(Batch)}, for another stream whose key columns have the same types. */
    public int[] resolve(Keys columns, Batch batch) {
        return resolve(columns, batch, NO_SCOPE);
    }

    private int[] resolve(Keys columns, Batch batch, long[] scopes) {
        numbers = numbers.length < batch.rows() ? new int[batch.rows()] : numbers;
        return number(columns, batch, scopes, recent, numbers, true);
    }

    /**
     * The entry of each row's key, or {@link #size} where it has none. Any number of threads may call it, each with key
     * columns of its own, as long as nothing is added.
     */
    public int[] find(Keys columns, Batch batch) {
        RecentKeys cache = Objects.requireNonNullElseGet(idleFinders.poll(), RecentKeys::new);
        int[] found = number(columns, batch, NO_SCOPE, cache, new int[batch.rows()], false);
        idleFinders.add(cache);
        return found;
    }

    private int[] number(Keys read, Batch batch, long[] scopes, RecentKeys cache, int[] found, boolean adds) {
        read.bind(batch);
        boolean sharesScope = scopes.length == 1;
        Arrays.fill(read.scopes, sharesScope ? scopes[0] : 0);
        boolean oneKey = read.isUniform();
        int stride = oneKey && sharesScope ? batch.rows() : Words.STRIDE;
        for (int first = 0; first < batch.rows(); first += stride) {
            int from = first;
            int to = Math.min(from + stride, batch.rows());
            boolean oneScope = sharesScope || Arrays.equals(scopes, from, to - 1, scopes, from + 1, to);
            int count = oneKey && oneScope ? 1 : to - from;
            if (!sharesScope) {
                System.arraycopy(scopes, from, read.scopes, 0, count);
            }
            read.read(seed, from, count);
            if (oneScope && count > 1 && cache.suits(read, size, batch.rows())) {
                int misses = cache.find(read, count, found, from);
                search(read, misses, cache.found, 0, i -> read.spell(from + cache.missed[i]), adds);
                cache.learn(read, misses, found, from);
            } else {
                search(read, count, found, from, i -> read.spell(from + i), adds);
            }
            Arrays.fill(found, from + count, to, found[from]);
        }
        return found;
    }

    /** The entries here, in a scope, of the keys that some of another table's entries have; at most a stride of them. */
    public int[] resolve(KeyTable other, int[] listed, int count, long scope) {
        numbers = numbers.length < count ? new int[Words.STRIDE] : numbers;
        IntConsumer spell = i -> other.spellings.copy(other.high(listed[i]) - Keys.SPELLED, keys.spelling);
        for (int i = 0; i < count; i++) {
            other.load(listed[i], keys, i);
            keys.scopes[i] = scope;
            if (keys.highs[i] == Keys.SPELLED) {
                spell.accept(i);
                keys.adoptSpelling(seed, i);
            }
        }
        search(keys, count, numbers, 0, spell, true);
        return numbers;
    }

    /** Writes the entries of the keys that have been read from a position on. {@code spell} spells one of those. */
    private void search(Keys read, int count, int[] found, int from, IntConsumer spell, boolean adds) {
        if (adds) {
            idleFinders.clear();
        }
        read.hash(seed, count);
        slots.fetch(read, count, entries, width);
        for (int i = 0; (i = probe(read, i, count, found, from, adds ? room() : 0)) < count; i++) {
            if (read.highs[i] == Keys.SPELLED) {
                spell.accept(i);
            }
            int slot = slotOf(read, i);
            found[from + i] = slots.entry(slot) >= 0 ? slots.entry(slot) : adds ? add(read, i, slot) : size;
        }
    }

    /** The size that it can reach before anything has to grow. */
    private int room() {
        return (int) Math.min(slots.room(), entries.capacity() / width);
    }

    /** The quick way, which calls nothing. Gives the first key, from one on, that needs the general way. */
    private int probe(Keys read, int first, int count, int[] found, int from, int room) {
        long origin = entries.origin();
        boolean hasHigh = width > HIGH;
        for (int i = first; i < count; i++) {
            int hash = read.hashes[i];
            int slot = slots.seek(slots.home(hash), hash);
            int entry = slots.entry(slot);
            long high = read.highs[i];
            if (entry >= 0) {
                long at = origin + (long) entry * width;
                if (Words.read(at + LOW) != read.lows[i]
                        || Words.read(at + SCOPE) != read.scopes[i]
                        || (hasHigh && (Words.read(at + HIGH) != high || high == Keys.SPELLED))) {
                    return i;
                }
            } else if (size < room && high != Keys.SPELLED) {
                entry = append(read, i, high, slot);
            } else {
                return i;
            }
            found[from + i] = entry;
        }
        return count;
    }

    /** The slot of a key, or else the free one where it belongs. */
    private int slotOf(Keys read, int i) {
        int slot = slots.seek(slots.home(read.hashes[i]), read.hashes[i]);
        while (slots.entry(slot) >= 0 && !matches(slots.entry(slot), read, i)) {
            slot = slots.seek(slots.next(slot), read.hashes[i]);
        }
        return slot;
    }

    private boolean matches(int entry, Keys read, int i) {
        long high = high(entry);
        return get(entry, LOW) == read.lows[i]
                && scope(entry) == read.scopes[i]
                && (high < 0
                        ? read.highs[i] == Keys.SPELLED && spellings.matches(high - Keys.SPELLED, read.spelling)
                        : high == read.highs[i]);
    }

    private int add(Keys read, int i, int slot) {
        if (size == Slots.MOST_ENTRIES) {
            throw new RunException("a step holds at most " + Messages.count(size, "key") + " on each lane");
        }
        entries.reserve((size + 1L) * width);
        long high = read.highs[i];
        int entry = append(read, i, high == Keys.SPELLED ? high + spellings.add(read.spelling) : high, slot);
        if (size > slots.room()) {
            index(size);
        }
        return entry;
    }

    private int append(Keys read, int i, long high, int slot) {
        long at = entries.origin() + (long) size * width;
        // Where there is no high word, the low one takes its place.
        Words.write(at + width - 1, high);
        Words.write(at + LOW, read.lows[i]);
        Words.write(at + SCOPE, read.scopes[i]);
        slots.occupy(slot, read.hashes[i], size);
        return size++;
    }

    /** Puts an entry at a place in a stride. */
    private void load(int entry, Keys to, int i) {
        to.scopes[i] = scope(entry);
        to.lows[i] = get(entry, LOW);
        to.highs[i] = high(entry) < 0 ? Keys.SPELLED : high(entry);
    }

    private long get(int entry, int field) {
        return entries.get((long) entry * width + field);
    }

    private long high(int entry) {
        return width > HIGH ? get(entry, HIGH) : 0;
    }

    /** Keeps the listed entries, in ascending order, and numbers them anew from zero. */
    public void retain(int[] kept) {
        entries.retain(kept, width);
        spellings.clear();
        recent.forget();
        idleFinders.clear();
        for (int entry = 0; entry < kept.length; entry++) {
            if (high(entry) < 0) {
                spellings.copy(high(entry) - Keys.SPELLED, keys.spelling);
                entries.set((long) entry * width + HIGH, Keys.SPELLED + spellings.add(keys.spelling));
            }
        }
        // The slots stay as many as the last lot needed, as the next will be alike, and shrink after a burst.
        int most = size;
        size = kept.length;
        index(most);
    }

    /** Fills the slots afresh, with room for so many entries. */
    private void index(int room) {
        slots.clear(room);
        for (int from = 0; from < size; from += Words.STRIDE) {
            int count = Math.min(Words.STRIDE, size - from);
            for (int i = 0; i < count; i++) {
                load(from + i, known, i);
            }
            known.hash(seed, count);
            slots.fetch(known, count, entries, width);
            for (int i = 0; i < count; i++) {
                slots.add(known.hashes[i], from + i);
            }
        }
    }

    /** The key columns of the first {@code count} of the listed entries. */
    public List<Column> columns(Allocator pool, int[] listed, int count) {
        ColumnBuilder[] columns = keys.types.stream()
                .map(type -> new ColumnBuilder(pool, type, count))
                .toArray(ColumnBuilder[]::new);
        entries.fetch(listed, 0, count, width);
        for (int row = 0; row < count; row++) {
            long high = high(listed[row]);
            if (keys.isOneNumber) {
                columns[0].setLong(row, get(listed[row], LOW));
            } else if (high < 0) {
                spellings.write(high - Keys.SPELLED, columns, row);
            } else {
                long bytes = ((long) listed[row] * width + LOW) * Long.BYTES;
                columns[0].setString(row, entries.memory(), bytes, (int) (high >>> Keys.LENGTH_SHIFT));
            }
        }
        return Stream.of(columns).map(column -> column.build(count)).toList();
    }

    public void persist(State state) {
        seed = state.keep(seed);
        size = state.keep(size);
        entries.persist(state, (long) size * width);
        spellings.persist(state);
        if (state.isRestoring()) {
            index(size);
        }
    }

    @Override
    public void close() {
        entries.close();
        spellings.close();
        slots.close();
    }
}
