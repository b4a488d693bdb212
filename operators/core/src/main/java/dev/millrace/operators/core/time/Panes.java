package dev.millrace.operators.core.time;

import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.state.Words;
import dev.millrace.operators.core.keyed.TimeQueue;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * The entries of a key table, in runs that share a pane, and those chained by pane in the order that they were made. Rows
 * mostly come in time order, so a new run mostly continues a chain that was just used; any other starts a chain, which a
 * queue keeps in order.
 */
final class Panes implements AutoCloseable {
    static final int END = -1;

    private static final int RECENT = 16;

    private final TimeQueue chains;

    /** For each run, the next of its chain above the entry after its last. */
    private final Words runs;

    private final long[] recentPane = new long[RECENT];
    private final int[] recentTail = new int[RECENT];
    private int size;

    Panes(Allocator pool) {
        chains = new TimeQueue(pool);
        runs = new Words(pool);
        clear();
    }

    void clear() {
        chains.clear();
        Arrays.fill(recentTail, END);
        size = 0;
    }

    /** Gives a pane the entries that have none yet, up to an end. */
    void extend(long pane, int end) {
        int slot = slot(pane);
        int tail = recentPane[slot] == pane ? recentTail[slot] : END;
        if (tail == END) {
            chains.add(pane, size, size);
            size++;
        } else if (tail < size - 1) {
            set(tail, end(tail), size++);
        }
        set(size - 1, end, END);
        recentPane[slot] = pane;
        recentTail[slot] = size - 1;
    }

    private void set(int run, int end, int next) {
        runs.put(run, (long) next << Integer.SIZE | end);
    }

    private static int slot(long pane) {
        return (int) ((pane * 0x9e37_79b9_7f4a_7c15L) >>> (Long.SIZE - Integer.numberOfTrailingZeros(RECENT)));
    }

    boolean isEmpty() {
        return chains.isEmpty();
    }

    long firstPane() {
        return chains.firstTime();
    }

    /** Takes the first chain, whose pane must be complete, and gives its first run. */
    int takeFirst() {
        int run = chains.firstEntry();
        chains.removeFirst();
        return run;
    }

    /** A run's first entry. */
    int start(int run) {
        return run == 0 ? 0 : end(run - 1);
    }

    int end(int run) {
        return (int) runs.get(run);
    }

    int next(int run) {
        return (int) (runs.get(run) >> Integer.SIZE);
    }

    /** The entries of the runs whose first one passes a test, in ascending order. */
    int[] entries(IntPredicate isWanted) {
        return IntStream.range(0, size)
                .filter(run -> isWanted.test(start(run)))
                .flatMap(run -> IntStream.range(start(run), end(run)))
                .toArray();
    }

    @Override
    public void close() {
        chains.close();
        runs.close();
    }
}
