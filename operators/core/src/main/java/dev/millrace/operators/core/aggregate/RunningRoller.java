package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.batch.Column;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.graph.StepContext;
import java.util.List;

/** Folds over all of each key's rows so far. */
final class RunningRoller implements Roller {
    private final Accumulators totals;

    RunningRoller(List<Measure> measures, StepContext context) {
        totals = new Accumulators(measures, false, context);
    }

    @Override
    public List<Column> roll(KeyedBatch rows) {
        totals.growTo(rows.keys);
        return totals.roll(rows.batch, () -> {
            int from = 0;
            for (int row = rows.restarts.nextSetBit(0); row >= 0; row = rows.restarts.nextSetBit(row + 1)) {
                totals.run(Operation.SCAN, rows.keyOfRow, from, row);
                totals.clear(rows.keyOfRow[row]);
                from = row;
            }
            totals.run(Operation.SCAN, rows.keyOfRow, from, rows.size);
        });
    }

    @Override
    public long cells() {
        return totals.cells.size();
    }

    @Override
    public void retain(int[] kept) {
        totals.retain(kept);
    }

    @Override
    public void persist(State state) {
        totals.persist(state);
    }

    @Override
    public void close() {
        totals.close();
    }
}
