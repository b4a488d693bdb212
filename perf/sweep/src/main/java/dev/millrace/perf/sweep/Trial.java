package dev.millrace.perf.sweep;

import java.util.List;
import java.util.concurrent.Callable;

/** One piece of work, done by Millrace and by a plain loop. */
record Trial(String group, String name, Callable<Times> measure) {
    /** The seconds that each took for the same work. */
    record Times(double millrace, double plain) {
        /** Above one where Millrace is the faster. */
        double ratio() {
            return plain / millrace;
        }
    }

    String title() {
        return group + ": " + name;
    }

    /** All of the choices for a full sweep, and otherwise the one whose turn it is. */
    static <T> List<T> inTurn(List<T> choices, int turn, boolean full) {
        return full ? choices : List.of(choices.get(turn % choices.size()));
    }

    static String size(boolean isLarge) {
        return isLarge ? ", large" : ", small";
    }

    /** Throws unless the two agree to within a share of their size, or of one. */
    static void check(double found, double expected, double tolerance) {
        if (!(Math.abs(found - expected) <= tolerance * Math.max(1, Math.abs(expected)))) {
            throw new IllegalStateException("Millrace gave " + found + ", and the plain loop " + expected);
        }
    }
}
