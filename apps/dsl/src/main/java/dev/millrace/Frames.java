package dev.millrace;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.graph.Step;
import dev.millrace.operators.core.Frame;
import java.time.Duration;
import java.util.List;

/** How {@link Flow#frame} cuts a column into frames. */
public final class Frames {
    private final Frame frame;

    private Frames(Frame frame) {
        this.frame = frame;
    }

    /** Frames of this many consecutive values, one after another. */
    public static Frames of(String column, int size) {
        return new Frames(new Frame(column, size, size, List.of(), false, 0));
    }

    /** Starts a frame every so many rows, so that frames overlap or leave gaps. */
    public Frames step(int rows) {
        return new Frames(
                new Frame(frame.column(), frame.size(), rows, frame.keys(), frame.padsTail(), frame.expireNs()));
    }

    /** Frames the rows of each key apart. */
    public Frames by(String... keys) {
        return new Frames(new Frame(
                frame.column(), frame.size(), frame.step(), List.of(keys), frame.padsTail(), frame.expireNs()));
    }

    /** Ends each key with one more frame, filled up with zeros, if rows remain that no frame covered. */
    public Frames padTail() {
        return new Frames(new Frame(frame.column(), frame.size(), frame.step(), frame.keys(), true, frame.expireNs()));
    }

    /** Forgets a key that has had no row for longer than this, in event time. */
    public Frames expire(Duration idle) {
        return new Frames(new Frame(
                frame.column(),
                frame.size(),
                frame.step(),
                frame.keys(),
                frame.padsTail(),
                Options.NONE.with("expire", idle).positiveNanos("expire")));
    }

    Step toStep() {
        return frame;
    }
}
