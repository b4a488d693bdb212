package dev.millrace.perf.millrace;

import dev.millrace.perf.Contender;
import dev.millrace.perf.TensorCase;
import dev.millrace.perf.Workload;
import java.util.Map;
import java.util.concurrent.Callable;

/** Millrace. */
public final class MillraceContender implements Contender {
    @Override
    public Map<String, Callable<Workload>> configurations(String system, String benchmark) {
        boolean onHeap = system.equals("millrace-heap");
        return Map.of(
                onHeap ? "defaults, input copied from heap" : "defaults, input off-heap",
                () -> TensorPipelines.workload(new TensorCase(benchmark), onHeap));
    }
}
