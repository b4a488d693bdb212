package dev.millrace.engine.runtime;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Signal;
import dev.millrace.engine.batch.StepLabel;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.Kernel;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.plan.Flowing;
import dev.millrace.engine.plan.Stage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One stage in one run: its context, and its figures so far. */
final class Meter implements StepContext {
    private final Stage stage;
    private final Flowing flow;
    private final Execution run;
    private final LongAdder rowsIn = new LongAdder();
    private final LongAdder rowsOut = new LongAdder();
    private final LongAdder busyNs = new LongAdder();
    private final Map<String, Long> counts = new ConcurrentHashMap<>();
    private volatile Kernel.@Nullable Loaded kernel;
    private volatile boolean abandonedInput;

    Meter(Stage stage, Flowing flow, Execution run) {
        this.stage = stage;
        this.flow = flow;
        this.run = run;
    }

    /** The same context, for work that the figures of this stage leave out. */
    Meter unmetered() {
        return new Meter(stage, flow, run);
    }

    Stage stage() {
        return stage;
    }

    Flowing flow() {
        return flow;
    }

    void record(long taken, long made, long sinceNs) {
        rowsIn.add(taken);
        rowsOut.add(made);
        busyNs.add(System.nanoTime() - sinceNs);
    }

    /** Counts the rows of a signal that goes by untouched. */
    void pass(Signal signal) {
        if (signal instanceof Batch batch) {
            rowsIn.add(batch.rows());
            rowsOut.add(batch.rows());
        }
    }

    /** The stage wants no more of an input, so rows that it has not taken are not waiting for it. */
    void abandonInput() {
        abandonedInput = true;
    }

    boolean hasAbandonedInput() {
        return abandonedInput;
    }

    void watch(Kernel.Loaded loaded) {
        kernel = loaded;
    }

    Summary.StageFigures figures() {
        Kernel.Loaded loaded = kernel;
        return new Summary.StageFigures(
                stage.title(),
                rowsIn.sum(),
                rowsOut.sum(),
                Duration.ofNanos(busyNs.sum()),
                loaded == null ? 0 : loaded.vectorShare(),
                new TreeMap<>(counts));
    }

    Signal failure(Throwable cause) {
        return new Signal.Failure(label().failure(cause));
    }

    @Override
    public StepLabel label() {
        return stage.last().label();
    }

    @Override
    public List<Schema> inputs() {
        return stage.inputs().stream().map(Stage.Edge::schema).toList();
    }

    @Override
    public Schema output() {
        return stage.schema();
    }

    @Override
    public int batchRows() {
        return flow.batchRows();
    }

    @Override
    public Duration latency() {
        return run.plan().settings().latency();
    }

    @Override
    public Pool pool() {
        return run.pool();
    }

    @Override
    public Device device() {
        return stage.device();
    }

    @Override
    public List<Lane> lanes() {
        return stage.lanes();
    }

    @Override
    public void submit(Lane lane, Runnable task) {
        run.gate().submit(lane, () -> {
            long startNs = System.nanoTime();
            task.run();
            record(0, 0, startNs);
        });
    }

    @Override
    public void count(String what, long amount) {
        if (amount > 0) {
            counts.merge(what, amount, Long::sum);
        }
    }

    @Override
    public void notice(String text) {
        run.notice(label() + ": " + text);
    }

    @Override
    public boolean isStopping() {
        return run.isStopping() && run.cuts().isEmpty();
    }
}
