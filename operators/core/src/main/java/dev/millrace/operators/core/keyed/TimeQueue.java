package dev.millrace.operators.core.keyed;

import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.state.Words;

/** An off-heap binary heap of entries, each with a time and a second number that settles ties. */
public final class TimeQueue implements AutoCloseable {
    private static final int WIDTH = 3;

    private final Words heap;
    private long size;

    public TimeQueue(Allocator pool) {
        heap = new Words(pool);
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public long firstTime() {
        return heap.get(0);
    }

    long firstTie() {
        return heap.get(1);
    }

    public int firstEntry() {
        return (int) heap.get(2);
    }

    public void add(long time, long tie, int entry) {
        heap.reserve(WIDTH * (size + 1));
        long at = size++;
        for (; at > 0 && !precedes((at - 1) / 2, time, tie); at = (at - 1) / 2) {
            move((at - 1) / 2, at);
        }
        place(at, time, tie, entry);
    }

    public void removeFirst() {
        long last = WIDTH * --size;
        long time = heap.get(last);
        long tie = heap.get(last + 1);
        long at = 0;
        for (long child = 1; child < size; at = child, child = 2 * child + 1) {
            child += child + 1 < size && precedes(child + 1, heap.get(WIDTH * child), heap.get(WIDTH * child + 1))
                    ? 1
                    : 0;
            if (!precedes(child, time, tie)) {
                break;
            }
            move(child, at);
        }
        place(at, time, tie, heap.get(last + 2));
    }

    public void clear() {
        size = 0;
    }

    private boolean precedes(long at, long time, long tie) {
        long own = heap.get(WIDTH * at);
        return own < time || (own == time && heap.get(WIDTH * at + 1) < tie);
    }

    private void move(long from, long to) {
        place(to, heap.get(WIDTH * from), heap.get(WIDTH * from + 1), heap.get(WIDTH * from + 2));
    }

    private void place(long at, long time, long tie, long entry) {
        heap.set(WIDTH * at, time);
        heap.set(WIDTH * at + 1, tie);
        heap.set(WIDTH * at + 2, entry);
    }

    public void persist(State state) {
        size = state.keep(size);
        heap.persist(state, WIDTH * size);
    }

    @Override
    public void close() {
        heap.close();
    }
}
