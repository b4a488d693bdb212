package dev.millrace.engine.io;

import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.graph.BatchOutput;
import dev.millrace.engine.graph.RowOutput;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Decodes pieces of a source's input on the lanes, and sends their rows in order from the source's own thread. */
public final class ParallelDecoding implements AutoCloseable {
    /** The pieces in work take at most this much of the heap, unless there is only one. */
    private static final long MOST_HEAP_BYTES = Runtime.getRuntime().maxMemory() / 8;

    /** Writes a piece's rows, on any thread and without blocking. */
    public interface Work {
        void decode(RowOutput out) throws IOException;
    }

    /** Work that gives about so many rows, and takes so much of the heap meanwhile. */
    public record Piece(int rows, long heapBytes, Work work) {}

    private record Started(long heapBytes, Runnable beforeSending, CompletableFuture<List<Outcome>> rows) {}

    private final BatchOutput out;
    private final List<Lane> lanes;
    private final Deque<Started> inWork = new ArrayDeque<>();
    private long heapBytes;

    public ParallelDecoding(BatchOutput out) {
        this.out = out;
        lanes = out.context().device().lanes();
    }

    /** So many rows to a piece keep all that is in work within the two batches that the plan allows for. It may be zero. */
    public int rowsPerPiece() {
        return out.context().batchRows() / lanes.size();
    }

    /** Starts a piece, with the constants and the kind of place that the output has now. It may first send others. */
    public void add(Piece piece, Runnable beforeSending) throws IOException {
        BatchBuilder builder =
                out.rows().sibling(Math.min(piece.rows(), out.context().batchRows()));
        int most = 2 * Math.min(lanes.size(), out.context().batchRows());
        while (inWork.size() == most || (!inWork.isEmpty() && heapBytes + piece.heapBytes() > MOST_HEAP_BYTES)) {
            sendFirst();
        }
        heapBytes += piece.heapBytes();
        inWork.add(new Started(
                piece.heapBytes(), beforeSending, LaneWork.start(out.context(), Lane.leastBusy(lanes), () -> {
                    try (builder) {
                        Decoding rows = new Decoding(out.context(), builder);
                        piece.work().decode(rows);
                        return rows.finish();
                    }
                })));
    }

    public void sendAll() throws IOException {
        while (!inWork.isEmpty()) {
            sendFirst();
        }
    }

    private void sendFirst() throws IOException {
        List<Outcome> rows = LaneWork.await(inWork.element().rows());
        inWork.element().beforeSending().run();
        heapBytes -= inWork.remove().heapBytes();
        rows.forEach(out::emit);
        out.flush();
    }

    /** Drops what has not been sent. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Nobody is left to hear of a failure.
    public void close() {
        inWork.forEach(piece ->
                piece.rows().thenAccept(rows -> rows.forEach(part -> part.good().release())));
    }
}
