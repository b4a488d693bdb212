package dev.millrace.perf;

/** A window's count, sum, least and greatest value in one array, for the peers' aggregates. */
public final class Totals {
    private Totals() {}

    public static double[] empty() {
        return new double[] {0, 0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
    }

    public static double[] add(double[] totals, double value) {
        return add(totals, 1, value, value, value);
    }

    public static double[] merge(double[] totals, double[] others) {
        return add(totals, others[0], others[1], others[2], others[3]);
    }

    private static double[] add(double[] totals, double count, double sum, double least, double greatest) {
        totals[0] += count;
        totals[1] += sum;
        totals[2] = Math.min(totals[2], least);
        totals[3] = Math.max(totals[3], greatest);
        return totals;
    }

    public static double score(double[] totals) {
        return StreamCase.windowScore((long) totals[0], totals[1] / totals[0], totals[2], totals[3]);
    }
}
