package dev.millrace.perf.sweep;

import static java.util.Objects.requireNonNull;

import dev.millrace.Flow;
import dev.millrace.Millrace;

/** Adds up a flow's f64 column {@code y}, which is the checksum of a step or a reader. */
final class Sums {
    private Sums() {}

    static double ofBatches(Millrace engine, Flow flow) {
        return requireNonNull(engine.flux(flow)
                .reduce(0.0, (sum, rows) -> sum + of(rows.doubles("y")))
                .block());
    }

    static double ofRecords(Millrace engine, Flow flow) {
        double[] sum = {0};
        engine.flux(flow, Step.Result.class).doOnNext(row -> sum[0] += row.y()).blockLast();
        return sum[0];
    }

    static double of(double[] values) {
        double sum = 0;
        for (double value : values) {
            sum += value;
        }
        return sum;
    }
}
