package dev.millrace.operators.core.keyed;

import java.util.Arrays;

/** The rows of a batch in runs of one key, each in its own order. */
public final class KeyRuns {
    /** The rows, run after run. */
    public final int[] rows;

    private final int[] keyOfRow;
    private final int[] starts;

    public KeyRuns(int[] keyOfRow, int count) {
        this.keyOfRow = keyOfRow;
        boolean isOneKey = Arrays.equals(keyOfRow, 0, count - 1, keyOfRow, 1, count);
        rows = isOneKey ? Ordering.inTurn(count) : byKey(keyOfRow, count);
        starts = isOneKey ? new int[] {0, count} : findStarts();
    }

    private static int[] byKey(int[] keyOfRow, int count) {
        long[] keys = new long[count];
        Arrays.setAll(keys, row -> keyOfRow[row]);
        return Ordering.of(keys);
    }

    private int[] findStarts() {
        int[] found = new int[rows.length + 1];
        int runs = 1;
        for (int i = 1; i < rows.length; i++) {
            found[runs] = i;
            runs += keyAt(i) == keyAt(i - 1) ? 0 : 1;
        }
        found[runs] = rows.length;
        return Arrays.copyOf(found, runs + 1);
    }

    public int count() {
        return starts.length - 1;
    }

    public int key(int run) {
        return keyAt(starts[run]);
    }

    /** The key at a place in {@link #rows}. */
    public int keyAt(int place) {
        return keyOfRow[rows[place]];
    }

    /** Where a run starts in {@link #rows}, or where the last one ends. */
    public int start(int run) {
        return starts[run];
    }

    public int length(int run) {
        return starts[run + 1] - starts[run];
    }

    /** Whether no row had to move. */
    public boolean areInOrder() {
        for (int run = 1; run < count(); run++) {
            if (rows[starts[run] - 1] > rows[starts[run]]) {
                return false;
            }
        }
        return true;
    }
}
