package dev.millrace.operators.files.text;

/** A run of CSV rows in which every cell has its usual spelling, so that it can be taken column by column. */
final class UsualRows {
    private static final int MOST_CELLS = 2048;

    /** Takes the rows of a run. */
    interface Taker {
        /** The most that the next run may have. */
        int room();

        /** Says how many rows it has taken. The next is then given to the general way. */
        int take(UsualRows rows);
    }

    final int width;

    /** Row after row. See {@link UsualValues#value}. */
    final long[] values;

    /** Where each row ends, and the next starts. */
    final int[] ends;

    final byte[] text;
    int count;
    long firstLine;

    UsualRows(int width, byte[] text) {
        this.width = width;
        this.text = text;
        ends = new int[Math.max(1, MOST_CELLS / Math.max(1, width))];
        values = new long[ends.length * width];
    }
}
