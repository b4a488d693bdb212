package dev.millrace.metrics;

import dev.millrace.Run;
import dev.millrace.engine.data.Units;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.plan.Stage;
import dev.millrace.engine.runtime.Checkpointer;
import dev.millrace.engine.runtime.Probes;
import dev.millrace.engine.runtime.Summary;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import reactor.core.Disposable;
import reactor.core.Disposables;

/**
 * The meters of one run, tagged with its pipeline's name. Close it before binding a later run of the same name. On a
 * cluster it follows one placement, which lasts for as long as {@link Run#probes} stay the same.
 */
public final class RunMetrics implements MeterBinder, AutoCloseable {
    /** One scrape reads many meters, which can share a summary. */
    private static final long FRESH_NS = 20_000_000;

    private static final Duration[] LATENCY_BUCKETS = LongStream.of(
                    100, 1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 10_000_000)
            .mapToObj(micros -> Duration.ofNanos(1000 * micros))
            .toArray(Duration[]::new);

    private final Run run;
    private final Probes probes;
    private final Tags tags;
    private final Disposable.Composite bindings = Disposables.composite();
    private Summary summary;
    private long summarisedNs = System.nanoTime();

    public RunMetrics(Run run) {
        this(run, run.plan().name());
    }

    public RunMetrics(Run run, String pipeline) {
        this.run = run;
        probes = run.probes();
        tags = Tags.of("pipeline", pipeline);
        summary = run.progress();
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Meters own = new Meters(registry, tags);
        own.counter(
                "rows.read", "Rows that the sources have read", () -> summary().rowsRead());
        own.counter(
                "rows.written",
                "Rows that the sinks have taken",
                () -> summary().rowsWritten());
        own.counter(
                "rows.rejected",
                "Bad and late rows that were set aside",
                () -> summary().rowsRejected());
        own.gauge("memory.pool.bytes", "Off-heap memory in use", () -> summary().memoryBytes());
        own.gauge(
                "memory.budget.bytes",
                "The off-heap budget",
                () -> run.plan().settings().memoryBytes());
        own.gauge("memory.device.bytes", "Memory in use on accelerators", run::deviceMemoryBytes);
        own.gauge("checkpoint.age.seconds", "Time since the last checkpoint", () -> seconds(run.checkpointAge()));
        own.gauge(
                "checkpoint.size.bytes",
                "The size of the last checkpoint",
                () -> run.lastCheckpoint().map(Checkpointer.Taken::bytes).orElse(0L));
        Timer latency = own.keep(Timer.builder("millrace.latency")
                .description("Time from source to sink, for each batch")
                .serviceLevelObjectives(LATENCY_BUCKETS)
                .tags(tags)
                .register(registry));
        bindings.add(own);
        bindings.add(probes.watch(new Probes.Watcher() {
            @Override
            public void written(int rows, long latencyNs) {
                latency.record(latencyNs, TimeUnit.NANOSECONDS);
            }
        }));
        IntStream.range(0, summary.stages().size()).forEach(stage -> bindStage(registry, stage));
    }

    private void bindStage(MeterRegistry registry, int index) {
        Meters own = new Meters(
                registry,
                tags.and(
                        "stage",
                        String.valueOf(index),
                        "steps",
                        summary.stages().get(index).title()));
        bindings.add(own);
        Supplier<Summary.StageFigures> figures = () -> summary().stages().get(index);
        own.counter(
                "stage.rows.in",
                "Rows that a stage has taken",
                () -> figures.get().rowsIn());
        own.counter(
                "stage.rows.out",
                "Rows that a stage has sent on",
                () -> figures.get().rowsOut());
        // The later stages are on workers, which report only rows and time worked.
        Stage stage =
                index < probes.plan().stages().size() ? probes.plan().stages().get(index) : null;
        if (stage == null || !(stage.step() instanceof SourceStep)) {
            own.counter(
                    "stage.busy.seconds",
                    "Time worked, added up over a stage's lanes",
                    () -> Units.seconds(figures.get().busy()));
        }
        if (stage != null) {
            own.counter(
                    "stage.blocked.seconds",
                    "Time for which a reader had no room for a stage's rows",
                    () -> Units.seconds(probes.blocked(index)));
        }
        if (stage != null && stage.schema().isTimed()) {
            own.gauge(
                    "stage.watermark.lag.seconds",
                    "How far a stage's event time is behind the clock",
                    () -> seconds(probes.watermarkLag(index)));
        }
    }

    private synchronized Summary summary() {
        if (System.nanoTime() - summarisedNs > FRESH_NS) {
            Summary latest = run.progress();
            if (run.probes().equals(probes)) {
                summary = latest;
            }
            summarisedNs = System.nanoTime();
        }
        return summary;
    }

    private static double seconds(Optional<Duration> duration) {
        return duration.map(Units::seconds).orElse(Double.NaN);
    }

    /** Removes the meters from their registries. */
    @Override
    public void close() {
        bindings.dispose();
    }
}
