package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.state.KeyTable;
import dev.millrace.operators.core.keyed.Expiry;
import dev.millrace.operators.core.keyed.Portion;
import dev.millrace.operators.core.keyed.Results;
import dev.millrace.operators.core.keyed.Shard;
import dev.millrace.operators.core.keyed.Sweeps;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Adds to each row the aggregates over its key's last rows. */
final class RollingShard implements Shard {
    private final StepContext context;
    private final KeyTable keys;
    private final int longest;
    private final List<Roller> rollers = new ArrayList<>();

    /** The names of the columns that the rollers give, in their order. */
    private final List<String> results = new ArrayList<>();

    private final @Nullable Expiry expiry;
    private final Sweeps sweeps = new Sweeps();
    private int[] lengths = new int[0];
    private @Nullable Batch ready;

    RollingShard(RollingStep step, StepContext context) {
        this.context = context;
        Schema input = context.inputs().getFirst();
        keys = new KeyTable(context.pool(), input, step.keys());
        longest = step.rows() > 0 ? (int) step.rows() : Integer.MAX_VALUE;
        expiry = step.expireNs() > 0 ? new Expiry(context.pool(), input, step.expireNs()) : null;
        if (step.spanNs() > 0) {
            add(List.of(), new SpanRoller(step.spanNs(), context));
        }
        List<Measure> sliding = new ArrayList<>();
        List<Measure> running = new ArrayList<>();
        for (Measure measure : step.aggregates().measures.live(input)) {
            switch (measure.method()) {
                case Measure.Ranked(double fraction) ->
                    add(List.of(measure), new QuantileRoller(measure, fraction, context));
                case Measure.Lagged(int rows) -> add(List.of(measure), new LagRoller(measure, rows, context));
                case Measure.Filtered filter -> add(List.of(measure), new FilterRoller(measure, filter, context));
                default -> (step.slides(measure) ? sliding : running).add(measure);
            }
        }
        if (!sliding.isEmpty()) {
            add(sliding, new SlidingRoller(sliding, context));
        }
        if (!running.isEmpty()) {
            add(running, new RunningRoller(running, context));
        }
    }

    private void add(List<Measure> measures, Roller roller) {
        rollers.add(roller);
        measures.forEach(measure -> measure.readings().forEach(reading -> results.add(reading.column())));
    }

    @Override
    public void accept(int input, Portion own) {
        Batch rows = own.copyWithPlaces();
        KeyedBatch keyed = keyed(rows);
        List<Column> made =
                rollers.stream().flatMap(roller -> roller.roll(keyed).stream()).toList();
        List<Column> columns = context.output().names().stream()
                .map(name -> made.get(results.indexOf(name)))
                .toList();
        ready = Results.ordered(columns, Shard.arrivals(rows), Shard.arrivals(rows), "row");
        rows.release();
    }

    private KeyedBatch keyed(Batch rows) {
        int[] entries = keys.resolve(rows);
        BitSet restarts = expiry == null ? new BitSet() : expiry.restarts(rows, entries);
        lengths = lengths.length < rows.rows() ? new int[rows.rows()] : lengths;
        Arrays.fill(lengths, 0, rows.rows(), longest);
        restarts.stream().forEach(row -> lengths[row] = 1);
        return new KeyedBatch(rows, entries, keys.size(), restarts, lengths);
    }

    @Override
    public void advance(long watermark) {
        if (expiry != null && sweeps.areDue(size())) {
            int[] kept = expiry.sweep(watermark);
            keys.retain(kept);
            rollers.forEach(roller -> roller.retain(kept));
            sweeps.leave(size());
        }
    }

    private long size() {
        return keys.size() + rollers.stream().mapToLong(Roller::cells).sum();
    }

    @Override
    public @Nullable Batch next() {
        Batch batch = ready;
        ready = null;
        return batch;
    }

    @Override
    public void persist(State state) {
        keys.persist(state);
        rollers.forEach(roller -> roller.persist(state));
        Optional.ofNullable(expiry).ifPresent(own -> own.persist(state));
    }

    @Override
    public void close() {
        keys.close();
        rollers.forEach(Roller::close);
        Optional.ofNullable(expiry).ifPresent(Expiry::close);
        Optional.ofNullable(ready).ifPresent(Batch::release);
    }
}
