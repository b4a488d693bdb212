package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.state.Words;
import java.util.List;

/** For a window over a span of time, sets the {@link KeyedBatch#lengths} that the other rollers then use. */
final class SpanRoller extends RingRoller {
    private final long spanNs;
    private final int timeColumn;

    SpanRoller(long spanNs, StepContext context) {
        super(context.pool(), 1);
        this.spanNs = spanNs;
        timeColumn = context.inputs().getFirst().indexOf(Schema.TIME);
    }

    @Override
    public List<Column> roll(KeyedBatch rows) {
        rings.growTo(rows.keys);
        long times = Words.originOf(rows.batch.column(timeColumn).data());
        for (int row = 0; row < rows.size; row++) {
            long time = Words.read(times + row);
            rings.select(rows.keyOfRow[row]);
            long next = rings.next();
            long oldest = rows.restarts.get(row) ? next : rings.oldest();
            if (oldest < next && time < Words.read(word(next - 1))) {
                throw outOfOrder(time, Words.read(word(next - 1)), rows.batch.places(), row);
            }
            oldest = firstWithin(time, oldest, next);
            rows.lengths[row] = (int) (next - oldest) + 1;
            Words.write(word(rings.push(rows.lengths[row])), time);
        }
        return List.of();
    }

    /** How many rows have left cannot be predicted, but they are few, so they are counted in fours without a branch. */
    private long firstWithin(long time, long oldest, long end) {
        long ring = word(0);
        long mask = rings.mask();
        long first = oldest;
        long passed;
        do {
            passed = hasLeft(time, ring + (first & mask));
            long second = passed & hasLeft(time, ring + ((first + 1) & mask));
            long third = second & hasLeft(time, ring + ((first + 2) & mask));
            passed += second + third + (third & hasLeft(time, ring + ((first + 3) & mask)));
            first += passed;
        } while (passed == 4 && first < end);
        return Math.min(first, end);
    }

    /** One or zero; either, for a slot that holds no row. An age that is too great for a long is negative. */
    private long hasLeft(long now, long slot) {
        long age = now - Words.read(slot);
        return ((spanNs - 1 - age) | age) >>> (Long.SIZE - 1);
    }

    private static RunException outOfOrder(long time, long previous, Places places, int row) {
        return new RunException("'over' needs each key's rows in time order, but at " + places.prefix() + " "
                + places.position(row) + ", " + Timestamps.format(time) + " follows " + Timestamps.format(previous)
                + "; put sort: time before this step");
    }
}
