package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.batch.Column;
import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.device.Steps;
import dev.millrace.engine.graph.StepContext;
import java.util.List;

/**
 * Folds over each key's window, which is cut in two at the row that its ring has marked. The header holds the fold from the
 * cut on, and the slot of an earlier row holds the fold from there up to the cut. When the window's start passes the cut,
 * that moves to the newest row. Nothing is ever subtracted, so a value that has left leaves no trace, and a row costs three
 * merges on average. Rows are gathered as steps, which are run before any cell of theirs is needed or moved.
 */
final class SlidingRoller implements Roller {
    private final Accumulators totals;
    private final Rings rings;
    private final Steps slides = new Steps(Accumulators.LISTS);
    private final Steps merges = new Steps(Accumulators.LISTS);

    SlidingRoller(List<Measure> measures, StepContext context) {
        totals = new Accumulators(measures, false, context);
        rings = new Rings(context.pool(), totals.cells);
    }

    @Override
    public List<Column> roll(KeyedBatch rows) {
        rings.growTo(rows.keys);
        return totals.roll(rows.batch, () -> {
            for (int row = 0; row < rows.size; ) {
                row = slide(rows, row, Math.min(rows.size, row + Steps.MOST));
            }
        });
    }

    /** Takes one row, and then those that need no earlier step to have run. Gives the first that is left. */
    private int slide(KeyedBatch rows, int first, int end) {
        int row = first;
        for (; row < end; row++) {
            rings.select(rows.keyOfRow[row]);
            int length = rows.lengths[row];
            long number = rings.next();
            long oldest = Math.max(rings.oldest(), number + 1 - length);
            long cut = rings.mark();
            boolean cuts = oldest > cut;
            if (row > first && ((cuts && number - oldest > 1) || rings.isFull(length))) {
                break;
            }
            rings.push(length);
            if (cuts) {
                cut = number;
                rings.mark(cut);
                foldBack(oldest, cut);
            }
            slides.set(0, row - first, rings.slot(number));
            slides.set(1, row - first, rings.header());
            slides.set(2, row - first, cuts ? Cells.BLANK : rings.header());
            slides.set(3, row - first, oldest == cut ? Cells.BLANK : rings.slot(oldest));
        }
        totals.run(Operation.SLIDE, slides.count(row - first).firstRow(first));
        return row;
    }

    /** Gives each row's slot the fold from there up to the cut. */
    private void foldBack(long oldest, long cut) {
        for (long row = cut - 2; row >= oldest; ) {
            int count = (int) Math.min(Steps.MOST, row - oldest + 1);
            for (int step = 0; step < count; step++, row--) {
                merges.set(0, step, rings.slot(row));
                merges.set(1, step, rings.slot(row));
                merges.set(2, step, rings.slot(row + 1));
            }
            totals.run(Operation.MERGE, merges.count(count));
        }
    }

    @Override
    public long cells() {
        return totals.cells.size();
    }

    @Override
    public void retain(int[] kept) {
        rings.retain(kept);
    }

    @Override
    public void persist(State state) {
        totals.persist(state);
        rings.persist(state);
    }

    @Override
    public void close() {
        totals.close();
        rings.close();
    }
}
