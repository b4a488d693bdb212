package dev.millrace.perf.flink;

import static java.util.Objects.requireNonNull;

import dev.millrace.perf.StreamCase;
import java.io.Serializable;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;
import org.apache.flink.streaming.api.watermark.Watermark;

/** Sends every so-manyth row of the case. The subtasks take blocks in turn, with a watermark after each. */
@SuppressWarnings("deprecation")
final class RowSource<K> extends RichParallelSourceFunction<Tuple2<K, Double>> {
    interface KeyOf<K> extends Serializable {
        K apply(StreamCase data, int row);
    }

    private static final long serialVersionUID = 1;
    private static final int BLOCK = 4000;

    private final int passes;
    private final int first;
    private final int step;
    private final KeyOf<K> key;
    private volatile boolean cancelled;

    RowSource(int passes, int first, int step, KeyOf<K> key) {
        this.passes = passes;
        this.first = first;
        this.step = step;
        this.key = key;
    }

    @Override
    public void run(SourceContext<Tuple2<K, Double>> out) {
        StreamCase data = requireNonNull(Shared.DATA.get());
        var task = getRuntimeContext().getTaskInfo();
        Tuple2<K, Double> reused = new Tuple2<>();
        Shared.FIRST_ROW_NS.compareAndSet(0, System.nanoTime());
        for (long shiftMs = 0; shiftMs < passes * StreamCase.PASS_MS; shiftMs += StreamCase.PASS_MS) {
            for (int from = task.getIndexOfThisSubtask() * BLOCK;
                    from < StreamCase.ROWS && !cancelled;
                    from += task.getNumberOfParallelSubtasks() * BLOCK) {
                for (int row = from + first; row < from + BLOCK; row += step) {
                    reused.setFields(key.apply(data, row), data.values[row]);
                    out.collectWithTimestamp(reused, shiftMs + data.timesMs[row]);
                }
                out.emitWatermark(new Watermark(shiftMs + data.timesMs[from + BLOCK - 1] - data.disorderMs - 1));
            }
        }
    }

    @Override
    public void cancel() {
        cancelled = true;
    }
}
