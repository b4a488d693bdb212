package dev.millrace.engine.ir;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The error function of a double, as a Taylor polynomial around the nearest sixteenth. */
final class ErrorFunction {
    private static final int STEPS = 16;
    private static final int TERMS = 11;

    /** From here on it rounds to one. */
    private static final int LIMIT = 6;

    private static final double SLOPE_AT_ZERO = 2 / Math.sqrt(Math.PI);
    private static final double[] COEFFICIENTS = IntStream.rangeClosed(0, LIMIT * STEPS)
            .mapToObj(step -> taylor((double) step / STEPS))
            .flatMapToDouble(Arrays::stream)
            .toArray();

    private ErrorFunction() {}

    static double of(double x) {
        double size = Math.abs(x);
        if (!(size < LIMIT)) {
            return Math.signum(x);
        }
        int step = (int) (size * STEPS + 0.5);
        double rest = size - (double) step / STEPS;
        double sum = 0;
        for (int power = TERMS - 1; power >= 0; power--) {
            sum = Math.fma(sum, rest, COEFFICIENTS[step * TERMS + power]);
        }
        return Math.copySign(Math.min(sum, 1), x);
    }

    /** They follow from {@code erf'' = -2 x erf'}. */
    private static double[] taylor(double x) {
        double[] terms = new double[TERMS];
        terms[0] = series(x);
        terms[1] = SLOPE_AT_ZERO * Math.exp(-x * x);
        for (int n = 2; n < TERMS; n++) {
            terms[n] = -2 * (x * terms[n - 1] + terms[n - 2] * (n - 2) / (n - 1)) / n;
        }
        return terms;
    }

    /** Sums the series whose terms all have one sign, so nothing cancels. */
    private static double series(double x) {
        double term = x;
        double sum = x;
        for (int odd = 3; term > sum * 0x1p-55; odd += 2) {
            term *= 2 * x * x / odd;
            sum += term;
        }
        return sum * Math.exp(-x * x) * SLOPE_AT_ZERO;
    }
}
