package dev.millrace.engine.plan;

import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.DeviceName;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The choices that change how a pipeline runs, and never its results.
 *
 * @param batchRows an upper bound on the rows of a batch
 * @param latency how long a row may wait for others to share its batch
 * @param device a wish for the steps that name no device
 */
public record Settings(
        int lanes,
        long memoryBytes,
        int batchRows,
        Duration latency,
        @Nullable DeviceName device) {
    private static final int MAX_LANES = 1024;

    public Settings {
        if (lanes < 1 || lanes > MAX_LANES) {
            throw new PipelineException("lanes must be from 1 to " + MAX_LANES + ", not " + lanes);
        }
        if (memoryBytes < 1 || batchRows < 1 || latency.isNegative()) {
            throw new PipelineException("memory and batch rows must be above zero, and latency must not be below it");
        }
    }
}
