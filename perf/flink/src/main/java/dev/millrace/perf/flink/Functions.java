package dev.millrace.perf.flink;

import dev.millrace.perf.StreamCase;
import dev.millrace.perf.Totals;
import java.time.Instant;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** The cases' aggregates, on mutable primitive state. */
final class Functions {
    private Functions() {}

    /** The count, the sum, the least and the greatest. */
    static final class Statistics<K> implements AggregateFunction<Tuple2<K, Double>, double[], double[]> {
        private static final long serialVersionUID = 1;

        @Override
        public double[] createAccumulator() {
            return Totals.empty();
        }

        @Override
        public double[] add(Tuple2<K, Double> row, double[] totals) {
            return Totals.add(totals, row.f1);
        }

        @Override
        public double[] getResult(double[] totals) {
            return totals;
        }

        @Override
        public double[] merge(double[] totals, double[] others) {
            return Totals.merge(totals, others);
        }
    }

    static final class Count implements AggregateFunction<Tuple2<String, Double>, long[], Long> {
        private static final long serialVersionUID = 1;

        @Override
        public long[] createAccumulator() {
            return new long[1];
        }

        @Override
        public long[] add(Tuple2<String, Double> row, long[] count) {
            count[0]++;
            return count;
        }

        @Override
        public Long getResult(long[] count) {
            return count[0];
        }

        @Override
        public long[] merge(long[] count, long[] other) {
            count[0] += other[0];
            return count;
        }
    }

    record CountScore(long extraMs) implements WindowFunction<Long, Double, String, TimeWindow> {
        @Override
        public void apply(String key, TimeWindow window, Iterable<Long> count, Collector<Double> out) {
            out.collect(StreamCase.countScore(count.iterator().next(), window.getEnd() + extraMs - window.getStart()));
        }
    }

    record Line() implements WindowFunction<double[], String, String, TimeWindow> {
        @Override
        public void apply(String key, TimeWindow window, Iterable<double[]> result, Collector<String> out) {
            double[] totals = result.iterator().next();
            out.collect(Instant.ofEpochMilli(window.getStart()) + "," + Instant.ofEpochMilli(window.getEnd()) + ","
                    + key + "," + (long) totals[0] + "," + totals[1] / totals[0] + "," + totals[2] + "," + totals[3]
                    + "\n");
        }
    }

    static final class Product extends ProcessJoinFunction<Tuple2<String, Double>, Tuple2<String, Double>, Double> {
        private static final long serialVersionUID = 1;

        @Override
        public void processElement(
                Tuple2<String, Double> left, Tuple2<String, Double> right, Context context, Collector<Double> out) {
            out.collect(left.f1 * right.f1);
        }
    }
}
