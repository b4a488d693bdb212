package dev.millrace.operators.core.keyed;

import dev.millrace.engine.state.Words;
import java.util.Arrays;

/** Short runs of rows, each in the order of a major and then a minor number, which are merged in pairs. */
final class SortedRuns {
    private static final int MAJOR = 0;
    private static final int MINOR = 1;

    /** The run above the row. */
    private static final int PLACE = 2;

    private static final int WIDTH = 3;

    private long[] words = new long[0];
    private long[] spare = new long[0];
    private int[] starts = {0};
    private int runs;

    void clear() {
        runs = 0;
    }

    /** Adds a range of rows. Their numbers lie at two {@link Words#originOf origins}, and minors are never negative. */
    void add(long majors, long minors, int from, int to) {
        int at = starts[runs];
        int end = at + WIDTH * (to - from);
        words = end > words.length ? Arrays.copyOf(words, 2 * end) : words;
        for (int row = from; row < to; row++, at += WIDTH) {
            words[at + MAJOR] = Words.read(majors + row);
            words[at + MINOR] = Words.read(minors + row);
            words[at + PLACE] = (long) runs << Integer.SIZE | row;
        }
        starts = ++runs == starts.length ? Arrays.copyOf(starts, 2 * runs) : starts;
        starts[runs] = end;
    }

    /** Puts all rows in order. Of two that tie, the earlier run's comes first. */
    void merge() {
        spare = spare.length < words.length ? new long[words.length] : spare;
        for (int span = 1; span < runs; span *= 2) {
            for (int run = 0; run < runs; run += 2 * span) {
                merge(starts[run], starts[Math.min(run + span, runs)], starts[Math.min(run + 2 * span, runs)]);
            }
            long[] merged = spare;
            spare = words;
            words = merged;
        }
    }

    private void merge(int start, int middle, int end) {
        long[] from = words;
        long[] to = spare;
        int left = start;
        int right = middle;
        int at = start;
        for (; left < middle && right < end; at += WIDTH) {
            // Which side is next cannot be predicted, so that is a mask.
            int isRight = from[right + MAJOR] == from[left + MAJOR]
                    ? (int) ((from[right + MINOR] - from[left + MINOR]) >> (Long.SIZE - 1))
                    : from[right + MAJOR] < from[left + MAJOR] ? -1 : 0;
            int next = left + ((right - left) & isRight);
            to[at + MAJOR] = from[next + MAJOR];
            to[at + MINOR] = from[next + MINOR];
            to[at + PLACE] = from[next + PLACE];
            left += WIDTH & ~isRight;
            right += WIDTH & isRight;
        }
        System.arraycopy(from, left < middle ? left : right, to, at, end - at);
    }

    long major(int position) {
        return words[WIDTH * position + MAJOR];
    }

    int run(int position) {
        return (int) (words[WIDTH * position + PLACE] >>> Integer.SIZE);
    }

    int row(int position) {
        return (int) words[WIDTH * position + PLACE];
    }
}
