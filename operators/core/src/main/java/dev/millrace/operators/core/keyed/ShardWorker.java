package dev.millrace.operators.core.keyed;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.StepContext;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Runs a shard on its lane. Rounds come in, and what they give goes out, through two queues; each round's output ends
 * with the round itself. The lock is only for saving and closing, which the step's own lane does.
 */
final class ShardWorker {
    /** A batch of output, the end of a round, or a failure. */
    record Result(
            @Nullable Batch rows,
            @Nullable Round ended,
            @Nullable RuntimeException failure) {}

    private record Task(Round round, @Nullable Batch batch) {}

    private final Shard shard;
    private final int index;
    private final StepContext context;
    private final Runnable onResult;
    private final Queue<Task> tasks = new ConcurrentLinkedQueue<>();
    private final Queue<Result> results = new ConcurrentLinkedQueue<>();
    private final AtomicInteger batchesReady = new AtomicInteger();
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private int[] ownRows = new int[0];
    private @Nullable Round current;
    private boolean closed;

    ShardWorker(Shard shard, int index, StepContext context, Runnable onResult) {
        this.shard = shard;
        this.index = index;
        this.context = context;
        this.onResult = onResult;
    }

    /** Takes over the batch, if the round has one. */
    void enqueue(Round round, @Nullable Batch batch) {
        tasks.add(new Task(round, batch));
    }

    @Nullable
    Result peek() {
        return results.peek();
    }

    void remove() {
        if (results.remove().rows() != null && batchesReady.getAndDecrement() == OperatorStep.SPLIT_BATCHES - 1) {
            wake();
        }
    }

    void wake() {
        if (!scheduled.getAndSet(true)) {
            context.submit(context.lanes().get(index % context.lanes().size()), this::work);
        }
    }

    private synchronized void work() {
        scheduled.set(false);
        try {
            while (!closed && batchesReady.get() < OperatorStep.SPLIT_BATCHES - 1 && (current != null || begin())) {
                Batch rows = shard.next();
                batchesReady.addAndGet(rows == null ? 0 : 1);
                results.add(new Result(rows, rows == null ? current : null, null));
                current = rows == null ? null : current;
                onResult.run();
            }
        } catch (RuntimeException failure) {
            closed = true;
            results.add(new Result(null, null, failure));
            onResult.run();
        }
    }

    private boolean begin() {
        Task task = tasks.peek();
        if (task == null || (task.round() instanceof Round.Rows waiting && !waiting.isSplit())) {
            return false;
        }
        tasks.remove();
        current = task.round();
        switch (task.round()) {
            case Round.Time time -> shard.advance(time.watermark());
            case Round.Rows rows -> {
                Batch whole = requireNonNull(task.batch());
                ownRows = ownRows.length > whole.rows() ? ownRows : Ordering.inTurn(whole.rows() + 1);
                Portion own = rows.portionFor(index, whole, ownRows, context.pool());
                if (own.size() > 0) {
                    shard.accept(rows.input, own);
                }
                whole.release();
            }
        }
        return true;
    }

    synchronized void persist(State state) {
        shard.persist(state);
    }

    synchronized void close() {
        closed = true;
        tasks.forEach(task -> Optional.ofNullable(task.batch()).ifPresent(Batch::release));
        results.forEach(result -> Optional.ofNullable(result.rows()).ifPresent(Batch::release));
        shard.close();
    }
}
