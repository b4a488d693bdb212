package dev.millrace.engine.graph;

import dev.millrace.engine.batch.StepLabel;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.memory.Pool;
import java.time.Duration;
import java.util.List;

/** What a running step gets from the run. */
public interface StepContext {
    StepLabel label();

    List<Schema> inputs();

    Schema output();

    /** The most rows that an output batch may have. */
    int batchRows();

    /** How long a row may wait for others to share its batch. */
    Duration latency();

    Pool pool();

    /** Adds to a figure in the run's summary, such as "blank rows skipped". */
    void count(String what, long amount);

    /** Whether the run was asked to stop, so that its sources end early. */
    boolean isStopping();
}
