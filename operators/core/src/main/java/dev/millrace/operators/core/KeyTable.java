package dev.millrace.operators.core;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.memory.Region;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Numbers keys in the order that they first come, off the heap and with no object for a row or a key.
 *
 * <p>A key is spelled as 64-bit words: one for each number, and for a string its length and then its padded bytes. The
 * table is open-addressed; a slot holds the hash, the key's number plus one, and where its words are kept. The hash of
 * a single word is a permutation, so a key of one number needs no words kept.
 */
final class KeyTable implements AutoCloseable {
    private static final int FIRST_SLOTS = 64;
    private static final long SLOT_BYTES = 16;
    private static final long NUMBER = 8;
    private static final long FIRST_WORD = 12;
    private static final int MOST_KEYS = 1 << 29;

    static final long FIRST_BYTES = 4 * FIRST_SLOTS * SLOT_BYTES;

    private final Pool pool;
    private final int[] columns;
    private final boolean oneNumber;

    /** Random, so that no input can be made to collide. Results do not depend on it. */
    private final long seed = ThreadLocalRandom.current().nextLong();

    private final Region kept;
    private Region slots;
    private long mask = FIRST_SLOTS - 1;
    private int keptWords;
    private int size;
    private long[] words = new long[16];
    private int[] numbers = new int[0];

    KeyTable(Pool pool, Schema schema, List<String> keys) {
        this.pool = pool;
        columns = schema.indexesOf(keys);
        oneNumber = columns.length == 1 && schema.type(columns[0]).element() != DType.STRING;
        kept = new Region(pool);
        slots = emptySlots();
    }

    static void check(Schema schema, List<String> keys) {
        schema.select(keys).toMap().forEach((name, type) -> {
            if (!type.isScalar() || type.element().isFloat()) {
                throw new PipelineException("a key must be an integer, bool, string or timestamp scalar, but "
                        + Messages.quote(name) + " is " + type);
            }
        });
    }

    int size() {
        return size;
    }

    /** The number of each row's key. The array is valid until the next call, and may be longer than the batch. */
    int[] resolve(Batch batch) {
        if (numbers.length < batch.rows()) {
            numbers = new int[batch.rows()];
        }
        if (columns.length == 0) {
            size = 1;
            return numbers;
        }
        Column[] keys = IntStream.of(columns).mapToObj(batch::column).toArray(Column[]::new);
        if (Stream.of(keys).allMatch(KeyTable::isUniform)) {
            Arrays.fill(numbers, 0, batch.rows(), find(spell(keys, 0)));
            return numbers;
        }
        for (int row = 0; row < batch.rows(); row++) {
            numbers[row] = find(spell(keys, row));
        }
        return numbers;
    }

    /** Whether each row equals the next. That is common, as with a file's name, and quick to rule out. */
    private static boolean isUniform(Column key) {
        long width = key.type().bytes();
        long bytes = key.data().byteSize();
        return MemorySegment.mismatch(key.data(), 0, bytes - width, key.data(), width, bytes) < 0;
    }

    /** Puts a row's key into {@link #words}, and gives their count. */
    private int spell(Column[] keys, int row) {
        int count = 0;
        for (Column key : keys) {
            long value = key.getLong(row);
            int length = key.type().element() == DType.STRING ? key.text().get(JAVA_INT_UNALIGNED, value) : -1;
            if (words.length < count + 2 + length / Long.BYTES) {
                words = Arrays.copyOf(words, 2 * (count + 2 + length / Long.BYTES));
            }
            words[count++] = length < 0 ? value : length;
            for (int at = 0; at < length; at += Long.BYTES) {
                words[count++] = word(key.text(), value + Integer.BYTES + at, length - at);
            }
        }
        return count;
    }

    private static long word(MemorySegment text, long at, int bytesLeft) {
        if (at + Long.BYTES <= text.byteSize()) {
            long word = text.get(JAVA_LONG_UNALIGNED, at);
            return bytesLeft >= Long.BYTES ? word : word & ((1L << (Byte.SIZE * bytesLeft)) - 1);
        }
        long word = 0;
        for (int i = 0; i < bytesLeft; i++) {
            word |= (text.get(JAVA_BYTE, at + i) & 0xffL) << (Byte.SIZE * i);
        }
        return word;
    }

    private int find(int count) {
        long hash = seed;
        for (int i = 0; i < count; i++) {
            hash = (hash ^ words[i]) * 0x9e37_79b9_7f4a_7c15L;
            hash = (hash ^ (hash >>> 32)) * 0xd6e8_feb8_6659_fd93L;
            hash ^= hash >>> 32;
        }
        MemorySegment table = slots.memory();
        for (long slot = hash & mask; ; slot = (slot + 1) & mask) {
            long at = slot * SLOT_BYTES;
            int number = table.get(JAVA_INT_UNALIGNED, at + NUMBER) - 1;
            if (number < 0) {
                return add(at, hash, count);
            }
            if (table.get(JAVA_LONG_UNALIGNED, at) == hash
                    && (oneNumber || matches(table.get(JAVA_INT_UNALIGNED, at + FIRST_WORD), count))) {
                return number;
            }
        }
    }

    /** Lengths are spelled out, so a kept key differs within its own words or not at all. */
    private boolean matches(int first, int count) {
        for (int i = 0; i < count; i++) {
            if (kept.memory().getAtIndex(JAVA_LONG_UNALIGNED, (long) first + i) != words[i]) {
                return false;
            }
        }
        return true;
    }

    private int add(long at, long hash, int count) {
        if (size == MOST_KEYS || keptWords > Integer.MAX_VALUE - count) {
            throw new RunException(
                    "a step holds at most " + Messages.count(MOST_KEYS, "key") + ", with 16 GiB of key text");
        }
        slots.memory().set(JAVA_LONG_UNALIGNED, at, hash);
        slots.memory().set(JAVA_INT_UNALIGNED, at + NUMBER, ++size);
        slots.memory().set(JAVA_INT_UNALIGNED, at + FIRST_WORD, keptWords);
        if (!oneNumber) {
            MemorySegment.copy(
                    words,
                    0,
                    kept.reserve(((long) keptWords + count) * Long.BYTES),
                    JAVA_LONG_UNALIGNED,
                    (long) keptWords * Long.BYTES,
                    count);
            keptWords += count;
        }
        if (size > mask / 2) {
            grow();
        }
        return size - 1;
    }

    private void grow() {
        try (Region old = slots) {
            long oldBytes = (mask + 1) * SLOT_BYTES;
            mask = 2 * mask + 1;
            slots = emptySlots();
            for (long from = 0; from < oldBytes; from += SLOT_BYTES) {
                if (old.memory().get(JAVA_INT_UNALIGNED, from + NUMBER) != 0) {
                    long slot = old.memory().get(JAVA_LONG_UNALIGNED, from) & mask;
                    while (slots.memory().get(JAVA_INT_UNALIGNED, slot * SLOT_BYTES + NUMBER) != 0) {
                        slot = (slot + 1) & mask;
                    }
                    MemorySegment.copy(old.memory(), from, slots.memory(), slot * SLOT_BYTES, SLOT_BYTES);
                }
            }
        }
    }

    private Region emptySlots() {
        Region table = new Region(pool);
        table.reserve((mask + 1) * SLOT_BYTES).fill((byte) 0);
        return table;
    }

    @Override
    public void close() {
        slots.close();
        kept.close();
    }
}
