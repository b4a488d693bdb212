package dev.millrace.operators.core.keyed;

import dev.millrace.engine.batch.StepLabel;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.memory.Pool;
import java.time.Duration;
import java.util.List;

/**
 * Shows a step only some of the columns.
 *
 * @param isShare whether its batches come with their arrival numbers, and leave with the two columns that order them
 */
record ShownContext(StepContext real, List<Schema> inputs, Schema output, boolean isShare) implements StepContext {
    static boolean isShare(StepContext context) {
        return context instanceof ShownContext shown && shown.isShare;
    }

    @Override
    public StepLabel label() {
        return real.label();
    }

    @Override
    public int batchRows() {
        return real.batchRows();
    }

    @Override
    public Duration latency() {
        return real.latency();
    }

    @Override
    public Pool pool() {
        return real.pool();
    }

    @Override
    public Device device() {
        return real.device();
    }

    @Override
    public List<Lane> lanes() {
        return real.lanes();
    }

    @Override
    public void submit(Lane lane, Runnable task) {
        real.submit(lane, task);
    }

    @Override
    public void count(String what, long amount) {
        real.count(what, amount);
    }

    @Override
    public void notice(String text) {
        real.notice(text);
    }

    @Override
    public boolean isStopping() {
        return real.isStopping();
    }
}
