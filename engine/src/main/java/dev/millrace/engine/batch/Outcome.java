package dev.millrace.engine.batch;

import java.util.ArrayList;
import java.util.List;

/** The good rows that a step made, and the bad ones that lay among them. */
public record Outcome(Batch good, List<Gap> gaps) {
    /** A bad row, and how many good rows came before it. */
    public record Gap(int after, BadRow row) {}

    public static Outcome of(Batch good) {
        return new Outcome(good, List.of());
    }

    /**
     * Hands the rows on as signals. Where {@code inPlace} is false the bad rows all go first, which keeps the batch in
     * one piece.
     */
    public List<Signal> toSignals(boolean inPlace) {
        if (gaps.isEmpty() && good.rows() > 0) {
            return List.of(good);
        }
        List<Signal> signals = new ArrayList<>();
        int sent = 0;
        for (int from = 0, to = 0; from < gaps.size(); from = to) {
            int after = inPlace ? gaps.get(from).after() : 0;
            while (to < gaps.size() && (!inPlace || gaps.get(to).after() == after)) {
                to++;
            }
            if (after > sent) {
                signals.add(good.view(sent, after - sent));
                sent = after;
            }
            signals.add(new Signal.BadRows(
                    gaps.subList(from, to).stream().map(Gap::row).toList()));
        }
        if (good.rows() > sent) {
            signals.add(good.view(sent, good.rows() - sent));
        }
        good.release();
        return signals;
    }
}
