package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.data.Tensor;
import dev.millrace.operators.core.keyed.Ordering;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;

/**
 * Second-order sections in the transposed direct form II. Each sample of a signal waits for the one before, so many
 * signals go in lockstep, in loops that the JIT compiler turns into vectors. A few go one by one, two sections at a time.
 * Both ways do the same arithmetic. An instance has one thread.
 */
final class Cascade {
    private static final int FEWEST_ABREAST = 24;
    private static final int MOST_ABREAST = 256;
    private static final int STEPS_PER_TILE = 16;

    /** The state of one signal. */
    final int stateWords;

    /** The feedback coefficients are negated. */
    private record Section(double b0, double b1, double b2, double a1, double a2) {}

    private final Section[] sections;
    private final double[][] tile = new double[STEPS_PER_TILE][MOST_ABREAST];
    private final double[][] delays;

    /** Each row is {@code b0 b1 b2 a0 a1 a2}. */
    Cascade(Tensor coefficients) {
        sections = new Section[coefficients.type().shape().dim(0)];
        Arrays.setAll(sections, section -> {
            IntToDoubleFunction scaled =
                    i -> coefficients.getDouble(6 * section + i) / coefficients.getDouble(6 * section + 3);
            return new Section(
                    scaled.applyAsDouble(0),
                    scaled.applyAsDouble(1),
                    scaled.applyAsDouble(2),
                    -scaled.applyAsDouble(4),
                    -scaled.applyAsDouble(5));
        });
        stateWords = 2 * sections.length;
        delays = new double[stateWords][MOST_ABREAST];
    }

    /** Filters in place the signals that lie between consecutive starts, and moves their states on. */
    void filter(double[] samples, int[] starts, double[] states) {
        long[] shortfalls = new long[starts.length - 1];
        Arrays.setAll(shortfalls, signal -> starts[signal] - (long) starts[signal + 1]);
        int[] longestFirst = Ordering.of(shortfalls);
        for (int first = 0; first < longestFirst.length; first += MOST_ABREAST) {
            int[] group = Arrays.copyOfRange(longestFirst, first, Math.min(longestFirst.length, first + MOST_ABREAST));
            int done = group.length < FEWEST_ABREAST ? 0 : (int) -shortfalls[group[FEWEST_ABREAST - 1]];
            if (done > 0) {
                abreast(samples, starts, states, group, done);
            }
            for (int i = 0; i < Math.min(group.length, FEWEST_ABREAST); i++) {
                alone(samples, starts[group[i]] + done, starts[group[i] + 1], states, group[i] * stateWords);
            }
        }
    }

    /** Takes signals, the longest first, through so many steps. Those that have not ended are always at the front. */
    private void abreast(double[] samples, int[] starts, double[] states, int[] group, int steps) {
        for (int word = 0; word < stateWords; word++) {
            for (int i = 0; i < group.length; i++) {
                delays[word][i] = states[group[i] * stateWords + word];
            }
        }
        for (int done = 0, going = group.length; done < steps; ) {
            while (starts[group[going - 1]] + done == starts[group[going - 1] + 1]) {
                going--;
            }
            int count = Math.min(STEPS_PER_TILE, starts[group[going - 1] + 1] - starts[group[going - 1]] - done);
            for (int i = 0; i < going; i++) {
                for (int step = 0, at = starts[group[i]] + done; step < count; step++) {
                    tile[step][i] = samples[at + step];
                }
            }
            for (int step = 0; step < count; step++) {
                for (int section = 0; section < sections.length; section++) {
                    step(sections[section], tile[step], delays[2 * section], delays[2 * section + 1], going);
                }
            }
            for (int i = 0; i < going; i++) {
                for (int step = 0, at = starts[group[i]] + done; step < count; step++) {
                    samples[at + step] = tile[step][i];
                }
            }
            done += count;
        }
        for (int word = 0; word < stateWords; word++) {
            for (int i = 0; i < group.length; i++) {
                states[group[i] * stateWords + word] = delays[word][i];
            }
        }
    }

    private static void step(Section s, double[] values, double[] z0, double[] z1, int count) {
        for (int i = 0; i < count; i++) {
            double x = values[i];
            double y = Math.fma(s.b0, x, z0[i]);
            double next = Math.fma(s.a1, y, Math.fma(s.b1, x, z1[i]));
            z1[i] = Math.fma(s.a2, y, s.b2 * x);
            z0[i] = next;
            values[i] = y;
        }
    }

    private void alone(double[] samples, int from, int to, double[] states, int at) {
        for (int section = 0; section < sections.length && from < to; section += 2) {
            boolean paired = section + 1 < sections.length;
            Section s = sections[section];
            Section t = sections[paired ? section + 1 : section];
            int first = at + 2 * section;
            int second = paired ? first + 2 : first;
            double s0 = states[first];
            double s1 = states[first + 1];
            double t0 = states[second];
            double t1 = states[second + 1];
            for (int i = from; i < to; i++) {
                double x = samples[i];
                double y = Math.fma(s.b0, x, s0);
                s0 = Math.fma(s.a1, y, Math.fma(s.b1, x, s1));
                s1 = Math.fma(s.a2, y, s.b2 * x);
                double z = Math.fma(t.b0, y, t0);
                t0 = Math.fma(t.a1, z, Math.fma(t.b1, y, t1));
                t1 = Math.fma(t.a2, z, t.b2 * y);
                samples[i] = paired ? z : y;
            }
            // Where there is no second section, the first one's state overwrites its stand-in's.
            states[second] = t0;
            states[second + 1] = t1;
            states[first] = s0;
            states[first + 1] = s1;
        }
    }
}
