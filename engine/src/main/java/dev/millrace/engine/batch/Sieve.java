package dev.millrace.engine.batch;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.memory.Allocator;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes bad rows of those whose value in one column of integers, times or bools is wrong. */
public final class Sieve {
    /** Says what is wrong with a row's value, or gives null. It is asked once for each row, in order. */
    public interface Judge {
        @Nullable
        String problem(long value);
    }

    private Sieve() {}

    /** Borrows the batch. */
    public static Outcome sift(Batch batch, Schema schema, Column judged, StepLabel step, Allocator pool, Judge judge) {
        int[] good = new int[batch.rows()];
        int count = 0;
        List<Outcome.Gap> gaps = new ArrayList<>();
        for (int row = 0; row < batch.rows(); row++) {
            String problem = judge.problem(judged.getLong(row));
            if (problem == null) {
                good[count++] = row;
            } else {
                Map<String, Tensor> values = new LinkedHashMap<>();
                for (String name : schema.visible().names()) {
                    values.put(name, batch.column(schema.indexOf(name)).copyRow(row));
                }
                gaps.add(new Outcome.Gap(count, batch.places().reject(row, step, problem, values)));
            }
        }
        return new Outcome(gaps.isEmpty() ? batch.share() : batch.copyRows(pool, good, count), gaps);
    }
}
