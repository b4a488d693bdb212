package dev.millrace.operators.core.time;

import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.state.Words;
import dev.millrace.operators.core.keyed.Ordering;
import dev.millrace.operators.core.keyed.Sweeps;
import java.util.Arrays;

/**
 * The sessions that have not been emitted, by number. Rows come in time order, so the ends that they set come in order
 * too, and a plain queue of them says which sessions close. An end that was later put off is passed over there.
 */
final class OpenSessions implements AutoCloseable {
    static final int NONE = -1;

    /** For an open session its key, and for a free one the next that is free. */
    private static final int KEY = 0;

    private static final int START = 1;
    private static final int END = 2;
    private static final int FIRST_ARRIVAL = 3;
    private static final int WIDTH = 4;

    private final Words sessions;

    /** Pairs of an end and a session. */
    private final Words queue;

    private final Sweeps sweeps = new Sweeps();
    private long head;
    private long tail;
    private int numbered;
    private int firstFree = NONE;

    OpenSessions(Allocator pool) {
        sessions = new Words(pool);
        queue = new Words(pool);
    }

    /** One more than the greatest number that has been used. */
    int numbered() {
        return numbered;
    }

    void fetch(int[] numbers, int from, int to) {
        sessions.fetch(numbers, from, to, WIDTH);
    }

    /** Gives the number, which may be that of a session which was freed. */
    int open(int key, long start) {
        int session = firstFree == NONE ? numbered++ : firstFree;
        sessions.reserve((long) WIDTH * numbered);
        firstFree = firstFree == NONE ? NONE : key(session);
        set(session, KEY, key);
        set(session, START, start);
        set(session, END, start);
        set(session, FIRST_ARRIVAL, Long.MAX_VALUE);
        return session;
    }

    void extend(int session, long end, long arrival) {
        set(session, FIRST_ARRIVAL, Math.min(firstArrival(session), arrival));
        if (end > end(session)) {
            set(session, END, end);
            queue.put(tail + 1, session);
            queue.set(tail, end);
            tail += 2;
        }
    }

    /** Takes the sessions that end by a time, in order of their ends and then of their first rows' arrival. */
    int[] takeEnded(long time) {
        long first = head;
        while (head < tail && queue.get(head) <= time) {
            head += 2;
        }
        long last = keepCurrent(first, head, first);
        int[] ended = new int[(int) ((last - first) / 2)];
        Arrays.setAll(ended, i -> (int) queue.get(first + 2L * i + 1));
        if (sweeps.areDue(tail)) {
            tail = keepCurrent(head, tail, 0);
            head = 0;
            sweeps.leave(tail);
        }
        for (int from = 0, to = 0; from < ended.length; from = to) {
            boolean inOrder = true;
            for (to++; to < ended.length && end(ended[to]) == end(ended[from]); to++) {
                inOrder &= firstArrival(ended[to - 1]) < firstArrival(ended[to]);
            }
            if (!inOrder) {
                Ordering.sort(ended, from, to, this::firstArrival);
            }
        }
        return ended;
    }

    /** Moves the pairs in a range that still hold to a position, and gives where they then end. */
    private long keepCurrent(long from, long to, long target) {
        int[] numbers = new int[(int) Math.min(Words.STRIDE, (to - from) / 2)];
        long written = target;
        for (long at = from; at < to; ) {
            int count = (int) Math.min(numbers.length, (to - at) / 2);
            for (int i = 0; i < count; i++) {
                numbers[i] = (int) queue.get(at + 2L * i + 1);
            }
            fetch(numbers, 0, count);
            for (int i = 0; i < count; i++, at += 2) {
                long end = queue.get(at);
                queue.set(written, end);
                queue.set(written + 1, numbers[i]);
                written += end == end(numbers[i]) ? 2 : 0;
            }
        }
        return written;
    }

    /** Lets an ended session's number be used again. */
    void free(int session) {
        set(session, KEY, firstFree);
        firstFree = session;
    }

    int key(int session) {
        return (int) get(session, KEY);
    }

    void rekey(int session, int key) {
        set(session, KEY, key);
    }

    long start(int session) {
        return get(session, START);
    }

    long end(int session) {
        return get(session, END);
    }

    long firstArrival(int session) {
        return get(session, FIRST_ARRIVAL);
    }

    private long get(int session, int field) {
        return sessions.get((long) WIDTH * session + field);
    }

    private void set(int session, int field, long value) {
        sessions.set((long) WIDTH * session + field, value);
    }

    void persist(State state) {
        numbered = state.keep(numbered);
        firstFree = state.keep(firstFree);
        head = state.keep(head);
        tail = state.keep(tail);
        sessions.persist(state, (long) WIDTH * numbered);
        queue.persist(state, tail);
    }

    @Override
    public void close() {
        sessions.close();
        queue.close();
    }
}
