package dev.millrace.operators.core.keyed;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Places;
import java.util.ArrayList;
import java.util.List;

/** Finishes a shard's output batch. */
public final class Results {
    private Results() {}

    /**
     * Takes over some columns, and adds shares of the two that order them. Rows that were sorted or combined have
     * left their files behind, so their place is the arrival number of the row that stands for them.
     */
    public static Batch ordered(List<Column> columns, Column major, Column arrivals, String placePrefix) {
        List<Column> all = new ArrayList<>(columns);
        all.add(major.share());
        all.add(arrivals.share());
        return new Batch(
                (int) (arrivals.data().byteSize() / Long.BYTES), all, Places.listed(placePrefix, arrivals.share()));
    }
}
