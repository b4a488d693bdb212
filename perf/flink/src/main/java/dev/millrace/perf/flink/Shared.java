package dev.millrace.perf.flink;

import dev.millrace.perf.StreamCase;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.streaming.api.functions.sink.legacy.RichSinkFunction;
import org.jspecify.annotations.Nullable;

/** What the job's tasks share with the benchmark. They are copied by serialisation, but stay in this JVM. */
@SuppressWarnings("deprecation")
final class Shared {
    static final AtomicReference<@Nullable StreamCase> DATA = new AtomicReference<>();
    static final AtomicLong FIRST_ROW_NS = new AtomicLong();
    static final StreamCase.Tally TALLY = new StreamCase.Tally();

    private Shared() {}

    static final class Scores extends RichSinkFunction<Double> {
        private static final long serialVersionUID = 1;

        private long count;
        private double sum;

        @Override
        public void invoke(Double score, Context context) {
            count++;
            sum += score;
        }

        @Override
        public void finish() {
            TALLY.add(count, sum);
        }
    }
}
