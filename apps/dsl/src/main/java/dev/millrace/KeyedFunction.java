package dev.millrace;

import java.time.Instant;
import java.util.Optional;

/**
 * A stateful step of your own. It is called for one key at a time, from several lanes at once, so it must keep its state
 * in the {@link Key} and must not block. If it throws, the run fails.
 *
 * @param <I> the record that a row is read as
 * @param <S> the record that holds a key's state
 * @param <O> the record that is emitted
 */
public interface KeyedFunction<I, S, O> {
    /** Rows come in event-time order if the stream has event time, and otherwise as they arrive. */
    void onRow(I row, Key<S, O> key);

    /** The key's timer is due: every row up to its time has been seen. */
    default void onTimer(Key<S, O> key) {}

    /** The key that is being worked on. It is valid only during the call. */
    interface Key<S, O> {
        /** A copy of the state. */
        Optional<S> state();

        void update(S state);

        /** Drops the state. A key that has neither state nor a timer takes no memory. */
        void clear();

        /** Emits a row of the key's columns and then the record's, at the current time. */
        void emit(O result);

        /** The event time of the current row or timer. */
        Instant time();

        /**
         * Sets the key's one timer, to a time after the current one. At the end of the input all timers fire, and those
         * that they set past the last row are dropped.
         */
        void setTimer(Instant time);

        void cancelTimer();
    }
}
