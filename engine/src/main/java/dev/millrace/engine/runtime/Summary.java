package dev.millrace.engine.runtime;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The figures of a run, so far or at its end.
 *
 * @param stopped whether the run was stopped before its sources had ended
 * @param memoryBytes the off-heap memory in use; at the end, what was still out when the run freed it all
 * @param stages one entry for each stage of the plan
 */
public record Summary(
        long rowsRead,
        long rowsWritten,
        long rowsRejected,
        Duration elapsed,
        boolean stopped,
        long memoryBytes,
        long peakMemoryBytes,
        List<StageFigures> stages) {
    /**
     * The figures of one stage.
     *
     * @param busy the time worked, added up over its lanes
     * @param vectorShare the share of a kernel's work that vector instructions did
     * @param counts what else it counted, such as blank rows skipped
     */
    public record StageFigures(
            String title, long rowsIn, long rowsOut, Duration busy, double vectorShare, Map<String, Long> counts) {}
}
