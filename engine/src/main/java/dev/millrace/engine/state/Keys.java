package dev.millrace.engine.state;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.memory.Unchecked;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The key columns of a stream, read a {@link Words#STRIDE} of rows at a time. Each key becomes a low and a high word. A
 * number, or a string of up to 15 bytes with its length, fits those. Any other key is spelled as a word for each number,
 * and for a string its length and its padded bytes; its low word is then only a hash. An instance has one thread.
 */
public final class Keys {
    /** Every key belongs to one of this many groups, whatever the number of lanes. */
    public static final int GROUPS = 128;

    /** The high word of a key that is spelled. That of any other is not negative. */
    static final long SPELLED = Long.MIN_VALUE;

    /** Where the high word has a short string's length. */
    static final int LENGTH_SHIFT = Long.SIZE - Byte.SIZE;

    private static final int GROUP_SHIFT = Long.SIZE - Integer.numberOfTrailingZeros(GROUPS);
    private static final long FIRST_FACTOR = 0x9e37_79b9_7f4a_7c15L;
    static final long SECOND_FACTOR = 0xd6e8_feb8_6659_fd93L;
    private static final int SHORT_BYTES = 2 * Long.BYTES - 1;
    private static final long[] LOW_MASKS = masks(0);
    private static final long[] HIGH_MASKS = masks(Long.BYTES);

    final List<Type> types;
    final boolean isOneNumber;
    final long[] lows = new long[Words.STRIDE];
    final long[] highs = new long[Words.STRIDE];
    final long[] scopes = new long[Words.STRIDE];
    final int[] hashes = new int[Words.STRIDE];
    final int[] likelyEntries = new int[Words.STRIDE];

    final Spelling spelling = new Spelling();

    private final int[] columns;
    private final Column[] bound;

    public Keys(Schema schema, List<String> names) {
        columns = schema.indexesOf(names);
        types = names.stream().map(schema::type).toList();
        isOneNumber = types.size() == 1 && types.getFirst().element() != DType.STRING;
        bound = new Column[columns.length];
    }

    public static void check(Schema schema, List<String> names) {
        schema.select(names).toMap().forEach((name, type) -> {
            if (!type.isScalar() || type.element().isFloat()) {
                throw new PipelineException("a key must be an integer, bool, string or timestamp scalar, but "
                        + Messages.quote(name) + " is " + type);
            }
        });
    }

    /** For each length of a short string, the bits that it has in the word which starts at a byte. */
    private static long[] masks(int firstByte) {
        return IntStream.rangeClosed(0, SHORT_BYTES)
                .mapToLong(length -> Spelling.mask(length - firstByte))
                .toArray();
    }

    /** The owner of each row, which a table gives for its key's group. */
    public byte[] owners(Batch batch, byte[] ownerOfGroup) {
        byte[] owners = new byte[batch.rows()];
        bind(batch);
        for (int from = 0; from < owners.length; from += Words.STRIDE) {
            int count = Math.min(Words.STRIDE, owners.length - from);
            read(0, from, count);
            for (int i = 0; i < count; i++) {
                long mixed = (lows[i] + highs[i] * SECOND_FACTOR) * FIRST_FACTOR;
                owners[from + i] = ownerOfGroup[(int) (mixed >>> GROUP_SHIFT)];
            }
        }
        return owners;
    }

    void bind(Batch batch) {
        Arrays.setAll(bound, i -> batch.column(columns[i]));
    }

    /** Whether all rows have one key. That is common, as with a file's name, and quick to rule out. */
    boolean isUniform() {
        return Stream.of(bound).allMatch(key -> {
            long width = key.type().bytes();
            long bytes = key.data().byteSize();
            return MemorySegment.mismatch(key.data(), 0, bytes - width, key.data(), width, bytes) < 0;
        });
    }

    /** Fills the low and high words. */
    void read(long seed, int from, int count) {
        if (isOneNumber) {
            readNumbers(bound[0], from, count);
            return;
        }
        if (bound.length != 1) {
            Arrays.fill(highs, 0, count, SPELLED);
        } else if (readShortStrings(bound[0], from, count)) {
            return;
        }
        for (int i = 0; i < count; i++) {
            if (highs[i] == SPELLED) {
                spell(from + i);
                adoptSpelling(seed, i);
            }
        }
    }

    private void readNumbers(Column column, int from, int count) {
        MemorySegment data = column.data();
        if (column.type().bytes() == Long.BYTES) {
            MemorySegment.copy(data, JAVA_LONG_UNALIGNED, (long) from * Long.BYTES, lows, 0, count);
        } else if (column.type().bytes() == Integer.BYTES) {
            for (int i = 0; i < count; i++) {
                lows[i] = data.getAtIndex(JAVA_INT_UNALIGNED, (long) from + i);
            }
        } else {
            for (int i = 0; i < count; i++) {
                lows[i] = column.getLong((long) from + i);
            }
        }
    }

    /** Marks as spelled those that are long, or too near the end of the text. Says whether there were none. */
    private boolean readShortStrings(Column column, int from, int count) {
        long offsets = Words.originOf(column.data()) + from;
        long text = column.text().address();
        long last = column.text().byteSize() - Integer.BYTES - 2 * Long.BYTES;
        boolean allShort = true;
        for (int i = 0; i < count; i++) {
            long offset = Words.read(offsets + i);
            int length = offset >= 0 && offset <= last ? Unchecked.getInt(text + offset) : -1;
            if ((length & ~SHORT_BYTES) == 0) {
                long bytes = text + offset + Integer.BYTES;
                lows[i] = Unchecked.MEMORY.get(JAVA_LONG_UNALIGNED, bytes) & LOW_MASKS[length];
                highs[i] = (Unchecked.MEMORY.get(JAVA_LONG_UNALIGNED, bytes + Long.BYTES) & HIGH_MASKS[length])
                        | (long) length << LENGTH_SHIFT;
            } else {
                highs[i] = SPELLED;
                allShort = false;
            }
        }
        return allShort;
    }

    /** Makes the spelling the key at a place in the stride. */
    void adoptSpelling(long seed, int i) {
        long length = bound.length == 1 ? spelling.word(0) : Long.MAX_VALUE;
        if (length <= SHORT_BYTES) {
            lows[i] = length > 0 ? spelling.word(1) : 0;
            highs[i] = (length > Long.BYTES ? spelling.word(2) : 0) | length << LENGTH_SHIFT;
            return;
        }
        long hash = seed;
        for (int word = 0; word < spelling.size(); word++) {
            hash = mix(hash, spelling.word(word));
        }
        lows[i] = hash;
        highs[i] = SPELLED;
    }

    /** Puts a row's key into the {@link #spelling}. */
    void spell(int row) {
        spelling.clear();
        for (Column key : bound) {
            if (key.type().element() == DType.STRING) {
                spelling.addString(key.text(), key.data().getAtIndex(JAVA_LONG_UNALIGNED, row));
            } else {
                spelling.add(key.getLong(row));
            }
        }
    }

    /** Fills the hashes from the scopes and the words. */
    void hash(long seed, int count) {
        for (int i = 0; i < count; i++) {
            hashes[i] = hash(seed, scopes[i], lows[i], highs[i]);
        }
    }

    private static int hash(long seed, long scope, long low, long high) {
        long first = high ^ seed ^ 0xa076_1d64_78bd_642fL;
        long second = scope + seed + 0xe703_7ed1_a0b4_28dbL;
        return (int) (mix(first * second ^ Math.multiplyHigh(first, second), low) >>> Integer.SIZE);
    }

    private static long mix(long hash, long word) {
        long mixed = (hash ^ word) * FIRST_FACTOR;
        return (mixed ^ (mixed >>> Integer.SIZE)) * SECOND_FACTOR;
    }
}
