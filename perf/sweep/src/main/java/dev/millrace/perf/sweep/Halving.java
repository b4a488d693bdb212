package dev.millrace.perf.sweep;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.DoubleStream;

/** The plain loop of {@code resample}: each key's signal at half its rate, through SciPy's default filter. */
final class Halving {
    private static final int REACH = 20;
    private static final double KAISER_BETA = 5;

    private Halving() {}

    static double sum(Ticks ticks) {
        Map<Object, DoubleStream.Builder> signals = new HashMap<>();
        for (int row = 0; row < ticks.count; row++) {
            signals.computeIfAbsent(ticks.keys[row], _ -> DoubleStream.builder())
                    .add(ticks.values[row]);
        }
        double[] taps = taps();
        double sum = 0;
        for (DoubleStream.Builder signal : signals.values()) {
            double[] x = signal.build().toArray();
            for (int centre = 0; centre < x.length; centre += 2) {
                double y = 0;
                for (int at = Math.max(0, centre - REACH); at < Math.min(x.length, centre + REACH + 1); at++) {
                    y += x[at] * taps[at - centre + REACH];
                }
                sum += y;
            }
        }
        return sum;
    }

    private static double[] taps() {
        double[] taps = new double[2 * REACH + 1];
        Arrays.setAll(taps, i -> sinc((i - REACH) / 2.0) * kaiser((i - REACH) / (double) REACH));
        double total = DoubleStream.of(taps).sum();
        return DoubleStream.of(taps).map(tap -> tap / total).toArray();
    }

    private static double sinc(double x) {
        return x == 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x);
    }

    /** The Bessel function's integral form, as a mean over half a turn. */
    private static double kaiser(double place) {
        double size = KAISER_BETA * Math.sqrt(1 - place * place);
        double sum = 0;
        for (int step = 0; step < REACH; step++) {
            sum += Math.exp(size * Math.cos(Math.PI * (step + 0.5) / REACH));
        }
        return sum;
    }
}
