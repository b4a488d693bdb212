package dev.millrace.perf.reactor;

import dev.millrace.perf.Contender;
import dev.millrace.perf.TensorCase;
import dev.millrace.perf.Workload;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/** Reactor over arrays, with the whole chain in one loop. */
public final class ReactorContender implements Contender {
    @Override
    public Map<String, Callable<Workload>> configurations(String system, String benchmark) {
        if (!system.equals("reactor")) {
            return Map.of();
        }
        TensorCase data = new TensorCase(benchmark);
        Map<String, Callable<Workload>> all = new LinkedHashMap<>();
        ParallelChunks.CHUNK_ROWS.forEach(
                rows -> all.put("chunks of " + rows, () -> ParallelChunks.workload(data, rows, data::chainByHand)));
        return all;
    }
}
