package dev.millrace.operators.core.keyed;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.state.Keys;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A keyed step as one shard on each lane. Every shard is given every round, and a round's output is merged once each
 * shard has rows ready or is done with it. So the order is the one that a single shard would give, while a few rounds
 * are in work at once.
 */
public class Sharded implements Operator {
    /** A watermark follows each batch. */
    private static final int MOST_ROUNDS = 2 * OperatorStep.SPLIT_BATCHES;

    private final StepContext context;
    private final List<String> keys;
    private final IntFunction<ShardWorker> newWorker;
    private ShardWorker[] workers = {};
    private Remainder[] heads = {};
    private long[] arrivals;
    private final Merger merger;

    /** As a share of a split step, its rows come with their arrival numbers and leave with their order. */
    private final boolean isShare;

    private final boolean isRowForRow;

    private volatile Runnable wake = () -> {};
    private int rounds;
    private int batchRounds;
    private long reached = Long.MIN_VALUE;

    public Sharded(StepContext context, List<String> keys, Supplier<Shard> shards) {
        this(context, keys, false, shards);
    }

    /** For a {@link RowForRow} step, the results need not know where in their source they lie. */
    Sharded(StepContext context, List<String> keys, boolean isRowForRow, Supplier<Shard> shards) {
        this.isRowForRow = isRowForRow;
        this.context = context;
        this.keys = keys;
        isShare = ShownContext.isShare(context);
        merger = new Merger(context, context.output().size(), context.output().size() + (isShare ? 2 : 0));
        newWorker = index -> new ShardWorker(shards.get(), index, context, () -> wake.run());
        arrivals = new long[context.inputs().size()];
        split(keys.isEmpty() ? 1 : Math.min(context.lanes().size(), Keys.GROUPS));
    }

    private void split(int count) {
        Stream.of(workers).forEach(ShardWorker::close);
        workers = IntStream.range(0, count).mapToObj(newWorker).toArray(ShardWorker[]::new);
        heads = Stream.generate(Remainder::new).limit(count).toArray(Remainder[]::new);
    }

    /** The traits of a step with these keys. */
    public static Set<OperatorStep.Trait> traits(List<String> keys, OperatorStep.Trait... others) {
        return Stream.concat(
                        Stream.of(others),
                        keys.isEmpty() ? Stream.empty() : Stream.of(OperatorStep.Trait.SPLITS_BY_KEY))
                .collect(Collectors.toSet());
    }

    @Override
    public void onProgress(Runnable driver) {
        wake = driver;
    }

    @Override
    public boolean wants(int input) {
        settle();
        return rounds < MOST_ROUNDS && batchRounds < OperatorStep.SPLIT_BATCHES;
    }

    @Override
    public void accept(int input, Batch batch) {
        Round.Rows round = new Round.Rows(input, isShare ? OptionalLong.empty() : OptionalLong.of(arrivals[input]));
        arrivals[input] += batch.rows();
        rounds++;
        batchRounds++;
        Stream.of(workers).forEach(worker -> worker.enqueue(round, batch.share()));
        if (workers.length == 1) {
            round.keepWhole();
            batch.release();
            workers[0].wake();
            return;
        }
        context.submit(Lane.leastBusy(context.lanes()), () -> {
            round.split(batch, new Keys(context.inputs().get(input), keys), workers.length);
            batch.release();
            Stream.of(workers).forEach(ShardWorker::wake);
        });
    }

    @Override
    public void advance(long watermark) {
        rounds++;
        Round round = new Round.Time(watermark);
        for (ShardWorker worker : workers) {
            worker.enqueue(round, null);
            worker.wake();
        }
    }

    @Override
    public long watermark(long ofInputs) {
        return reached;
    }

    @Override
    public boolean isBusy() {
        settle();
        return rounds > 0;
    }

    @Override
    public boolean hasOutput() {
        return settle();
    }

    /** Retires the rounds that every shard is done with, and says whether rows can be merged. */
    private boolean settle() {
        while (true) {
            boolean anyRows = false;
            Round ended = null;
            for (int shard = 0; shard < workers.length; shard++) {
                ShardWorker.Result next = heads[shard].rows() > 0 ? null : workers[shard].peek();
                if (next != null && next.failure() != null) {
                    throw next.failure();
                }
                if (next != null && next.rows() != null) {
                    heads[shard].hold(next.rows());
                    workers[shard].remove();
                } else if (next == null && heads[shard].rows() == 0) {
                    return false;
                }
                anyRows |= heads[shard].rows() > 0;
                ended = next == null ? ended : next.ended();
            }
            if (anyRows) {
                return true;
            }
            Stream.of(workers).forEach(ShardWorker::remove);
            rounds--;
            if (ended instanceof Round.Time(long watermark)) {
                reached = watermark;
            } else {
                batchRounds--;
            }
        }
    }

    @Override
    public Outcome poll(long nowNs) {
        Remainder[] ready = Stream.of(heads).filter(head -> head.rows() > 0).toArray(Remainder[]::new);
        return Outcome.of(
                isRowForRow && !isShare && ready.length > 1
                        ? merger.interleave(ready)
                        : merger.merge(ready, Long.MAX_VALUE, 0));
    }

    /** A resumed step keeps the shards that it had, and deals them out over the lanes that it has now. */
    @Override
    public void persist(State state) {
        int count = state.keep(workers.length);
        if (count != workers.length) {
            split(count);
        }
        arrivals = state.keep(arrivals);
        reached = state.keep(reached);
        Stream.of(workers).forEach(worker -> worker.persist(state));
    }

    @Override
    public void close() {
        Stream.of(heads).forEach(Remainder::clear);
        Stream.of(workers).forEach(ShardWorker::close);
    }
}
