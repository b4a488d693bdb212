package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.checkpoint.State;
import dev.millrace.engine.memory.Allocator;

/** A roller that keeps some words for each of a key's last rows. */
abstract class RingRoller implements Roller {
    final Cells cells;
    final Rings rings;

    RingRoller(Allocator pool, long slotWords) {
        cells = new Cells(pool, slotWords);
        rings = new Rings(pool, cells);
    }

    /** The first word of a row of the selected key. */
    final long word(long number) {
        return cells.at(rings.slot(number));
    }

    @Override
    public long cells() {
        return cells.size();
    }

    @Override
    public void retain(int[] kept) {
        rings.retain(kept);
    }

    @Override
    public void persist(State state) {
        cells.persist(state);
        rings.persist(state);
    }

    @Override
    public void close() {
        cells.close();
        rings.close();
    }
}
