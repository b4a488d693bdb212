package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.state.Words;
import java.util.List;

/**
 * An exact quantile of each key's window, in logarithmic time. The values up to the quantile are in one heap and the rest
 * in another, so it lies between their tops. The lower heap fills the ring from its start. The upper one fills it from
 * its end, at the complements of its indices, and holds the complements of its keys. So XOR with a side does for both.
 */
final class QuantileRoller extends RingRoller {
    private static final long LOWER = 0;
    private static final long UPPER = -1;
    private static final long NOWHERE = Long.MIN_VALUE;

    /** A slot holds a heap's entry, which is a key and the number of its row, and apart from that a row's place in a heap. */
    private static final int KEY = 0;

    private static final int ROW = 1;
    private static final int PLACE = 2;
    private static final int SLOT_WORDS = 3;

    private final Allocator pool;
    private final Type type;
    private final int column;
    private final double fraction;
    private int element;

    /** The header holds the sizes of the two heaps. */
    QuantileRoller(Measure measure, double fraction, StepContext context) {
        super(context.pool(), (long) SLOT_WORDS * measure.elements());
        this.fraction = fraction;
        pool = context.pool();
        type = measure.type();
        column = context.inputs().getFirst().indexOf(measure.input());
    }

    @Override
    public List<Column> roll(KeyedBatch rows) {
        rings.growTo(rows.keys);
        Column results = Column.allocate(pool, type, rows.size);
        long from = Words.originOf(rows.batch.column(column).data());
        long to = Words.originOf(results.data());
        int elements = type.size();
        for (int row : rows.runs().rows) {
            rings.select(rows.keyOfRow[row]);
            long leaving = rings.oldest();
            long number = rings.push(rows.lengths[row]);
            for (element = 0; element < elements; element++) {
                long index = (long) row * elements + element;
                slide(leaving, rings.oldest(), number, Words.read(from + index));
                Words.write(to + index, Double.doubleToRawLongBits(quantile()));
            }
        }
        return List.of(results);
    }

    /** The new value takes the place of the last one to leave, where there is one. */
    private void slide(long leaving, long oldest, long number, long value) {
        boolean missing = Ranks.isMissing(value);
        long row = leaving;
        for (; row < oldest - (missing ? 0 : 1); row++) {
            remove(get(row, PLACE));
        }
        long place = row < oldest ? get(row, PLACE) : NOWHERE;
        if (missing) {
            Words.write(word(number, PLACE), NOWHERE);
        } else {
            place = place != NOWHERE ? place : append(size(LOWER) < lowerSize(count() + 1) ? LOWER : UPPER);
            put(place, Ranks.key(value) ^ (place >> 63), number);
            swapTopsIfCrossed();
        }
        for (long wanted = lowerSize(count()); size(LOWER) != wanted; ) {
            moveTop(size(LOWER) > wanted ? LOWER : UPPER);
        }
    }

    private double quantile() {
        double position = fraction * (count() - 1);
        return count() == 0
                ? Double.NaN
                : Ranks.between(get(LOWER, KEY), size(UPPER) == 0 ? 0 : ~get(UPPER, KEY), position - (long) position);
    }

    private long lowerSize(long count) {
        return count == 0 ? 0 : (long) (fraction * (count - 1)) + 1;
    }

    /** A side is also the place of its heap's top. */
    private void swapTopsIfCrossed() {
        if (size(LOWER) > 0 && size(UPPER) > 0 && get(LOWER, KEY) > ~get(UPPER, KEY)) {
            long key = get(LOWER, KEY);
            long row = get(LOWER, ROW);
            put(LOWER, ~get(UPPER, KEY), get(UPPER, ROW));
            put(UPPER, ~key, row);
        }
    }

    private void moveTop(long side) {
        long key = get(side, KEY);
        long row = get(side, ROW);
        remove(side);
        put(append(~side), ~key, row);
    }

    private long append(long side) {
        Words.write(sizeWord(side), size(side) + 1);
        return (size(side) - 1) ^ side;
    }

    private void remove(long place) {
        if (place != NOWHERE) {
            long side = place >> 63;
            Words.write(sizeWord(side), size(side) - 1);
            long last = size(side) ^ side;
            if (last != place) {
                put(place, get(last, KEY), get(last, ROW));
            }
        }
    }

    /** Puts an entry at a place, or as far above or below it as keeps the greatest key on top. */
    private void put(long place, long key, long row) {
        long side = place >> 63;
        long size = size(side);
        long at = place ^ side;
        for (long parent; at > 0 && get((parent = (at - 1) >> 1) ^ side, KEY) < key; at = parent) {
            store(at ^ side, get(parent ^ side, KEY), get(parent ^ side, ROW));
        }
        for (long child; (child = 2 * at + 1) < size; at = child) {
            long left = get(child ^ side, KEY);
            long right = get(Math.min(child + 1, size - 1) ^ side, KEY);
            long greater = Math.max(left, right);
            if (greater <= key) {
                break;
            }
            // Which child is greater cannot be predicted, so it is found without a branch.
            child += Long.signum(greater ^ left) & 1;
            store(at ^ side, greater, get(child ^ side, ROW));
        }
        store(at ^ side, key, row);
    }

    private void store(long place, long key, long row) {
        Words.write(word(place, KEY), key);
        Words.write(word(place, ROW), row);
        Words.write(word(row, PLACE), place);
    }

    private long count() {
        return size(LOWER) + size(UPPER);
    }

    private long size(long side) {
        return Words.read(sizeWord(side));
    }

    private long sizeWord(long side) {
        return cells.at(rings.header()) + 2L * element - side;
    }

    private long get(long slot, int field) {
        return Words.read(word(slot, field));
    }

    private long word(long slot, int field) {
        return word(slot) + (long) SLOT_WORDS * element + field;
    }
}
