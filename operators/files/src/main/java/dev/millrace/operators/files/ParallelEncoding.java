package dev.millrace.operators.files;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.io.Format;
import dev.millrace.engine.io.LaneWork;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Spreads a large batch over the lanes to be turned into lines, and writes those in order. */
final class ParallelEncoding {
    /** Fewer are not worth waking a lane for. */
    private static final int FEWEST_VALUES = 4096;

    /** This bounds the text on the heap. */
    private static final int MOST_VALUES = 1 << 16;

    private final StepContext context;
    private final Format.Encoder encoder;

    /** The encoder is that of a format which {@link Format#appends}. */
    ParallelEncoding(StepContext context, Format.Encoder encoder) {
        this.context = context;
        this.encoder = encoder;
    }

    boolean suits(Batch batch) {
        return context.device().lanes().size() > 1
                && batch.rows() > 1
                && batch.rows() * valuesPerRow(batch) >= 2 * FEWEST_VALUES;
    }

    private static long valuesPerRow(Batch batch) {
        return batch.columns().stream()
                .mapToLong(column -> column.type().size())
                .sum();
    }

    void write(Batch batch, OutputStream out) throws IOException {
        List<Lane> lanes = context.device().lanes();
        long values = Math.clamp(batch.rows() * valuesPerRow(batch) / (2L * lanes.size()), FEWEST_VALUES, MOST_VALUES);
        int step = (int) Math.ceilDiv(values, valuesPerRow(batch));
        Deque<CompletableFuture<ByteArrayOutputStream>> inWork = new ArrayDeque<>();
        for (int from = 0; from < batch.rows() || !inWork.isEmpty(); ) {
            if (from < batch.rows() && inWork.size() < 2 * lanes.size()) {
                inWork.add(encode(batch.view(from, Math.min(step, batch.rows() - from)), Lane.leastBusy(lanes)));
                from += step;
            } else {
                LaneWork.await(inWork.remove()).writeTo(out);
            }
        }
    }

    /** Takes over the rows. */
    private CompletableFuture<ByteArrayOutputStream> encode(Batch rows, Lane lane) {
        return LaneWork.start(context, lane, () -> {
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            try {
                encoder.write(rows, text);
            } finally {
                rows.release();
            }
            return text;
        });
    }
}
