package dev.millrace.engine.state;

/**
 * A cache in front of a key table, for keys of two words in the scope that was last asked for. Each key has one place,
 * so it is found without a search. A number's place is its low bits, which suits those that count up.
 */
final class RecentKeys {
    private static final int MOST_PLACES = 1 << 15;

    private static final long ONE_ERA = 1L << Integer.SIZE;

    /** The positions that the missed keys had, and the entries that the table then finds for them. */
    final int[] missed = new int[Words.STRIDE];

    final int[] found = new int[Words.STRIDE];

    /** For each place the low word, and then the entry below the era in which that was learnt. */
    private long[] places = new long[0];

    private long[] highs = new long[0];
    private long factor;
    private int shift;
    private long era;
    private long scope;

    /** Whether it is worth asking for keys in a table of this size, for a batch of so many rows. It gets ready for them. */
    boolean suits(Keys keys, int entries, int rows) {
        if (keys.scopes[0] != scope) {
            scope = keys.scopes[0];
            forget();
        }
        if (rows < Math.max(Words.STRIDE, entries) || entries > MOST_PLACES / 2 || keys.types.size() != 1) {
            return false;
        }
        int wanted = Math.min(MOST_PLACES, (keys.isOneNumber ? 8 : 32) * Integer.highestOneBit(entries + 1));
        if (2 * wanted > places.length || era == 0) {
            places = new long[2 * wanted];
            highs = new long[keys.isOneNumber ? 1 : wanted];
            shift = Long.numberOfLeadingZeros(wanted - 1);
            factor = keys.isOneNumber ? 1L << shift : Keys.SECOND_FACTOR;
            era = ONE_ERA;
        }
        return true;
    }

    /** Once the eras have run out, it starts afresh. */
    void forget() {
        era += era == 0 ? 0 : ONE_ERA;
    }

    /** Writes the entries that it knows from a position on, moves the other keys to the front, and counts those. */
    int find(Keys keys, int count, int[] entries, int from) {
        int misses = 0;
        for (int i = 0; i < count; i++) {
            long low = keys.lows[i];
            long high = keys.highs[i];
            int place = placeOf(low, high);
            long entry = places[2 * place + 1] ^ era;
            entries[from + i] = (int) entry;
            if (((places[2 * place] ^ low) | (highs[place & (highs.length - 1)] ^ high) | entry >>> Integer.SIZE)
                    != 0) {
                missed[misses++] = i;
            }
        }
        for (int i = 0; i < misses; i++) {
            keys.lows[i] = keys.lows[missed[i]];
            keys.highs[i] = keys.highs[missed[i]];
        }
        return misses;
    }

    /** Fills in the entries that {@link #find} left out from those that were {@link #found}, and keeps them. */
    void learn(Keys keys, int misses, int[] entries, int from) {
        for (int i = 0; i < misses; i++) {
            entries[from + missed[i]] = found[i];
            if (keys.highs[i] != Keys.SPELLED) {
                int place = placeOf(keys.lows[i], keys.highs[i]);
                places[2 * place] = keys.lows[i];
                places[2 * place + 1] = era | found[i];
                highs[place & (highs.length - 1)] = keys.highs[i];
            }
        }
    }

    private int placeOf(long low, long high) {
        return (int) (((low ^ Long.rotateLeft(high, 29)) * factor) >>> shift);
    }
}
