package dev.millrace.service.watch;

import static java.util.Objects.requireNonNull;

import dev.millrace.Run;
import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.data.Units;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.plan.Plan;
import dev.millrace.engine.runtime.Probes;
import dev.millrace.engine.runtime.Summary;
import dev.millrace.metrics.Meters;
import dev.millrace.metrics.RunMetrics;
import dev.millrace.scheduler.Explanation;
import dev.millrace.scheduler.StageOutline;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * All that is known of one pipeline, over all of its runs since the service started. Its lock is never held for long,
 * so it answers even while the pipeline is being stopped or replaced.
 */
public final class Monitor implements AutoCloseable {
    private static final int HISTORY_POINTS = 300;
    private static final int TREND_POINTS = 30;
    private static final int RECENT = 20;

    /** The bytes that a pipeline has on disk, and those of them that are rows not yet read. */
    public record Storage(LongSupplier stateBytes, LongSupplier backlogBytes) {
        public static final Storage NONE = new Storage(() -> 0, () -> 0);
    }

    private final String name;
    private final MeterRegistry registry;
    private final Storage storage;
    private final Meters meters;
    private final Taps taps = new Taps();
    private final Latencies latencies = new Latencies();
    private final Deque<Views.Point> history = new ArrayDeque<>();
    private final Deque<Views.Event> events = new ArrayDeque<>();
    private final Deque<Views.Reject> pastRejects = new ArrayDeque<>();
    private volatile Views.Phase phase = new Views.Phase(State.STARTING, Instant.now(), null, null);
    private volatile Views.Submitted submitted = Views.Submitted.NOTHING;
    private final AtomicLong restarts = new AtomicLong();
    private Views.Totals past = Views.Totals.NONE;
    private Views.Point now = Views.Point.still();
    private @Nullable Flowchart flowchart;
    private @Nullable Plan plan;
    private @Nullable Run run;
    private @Nullable Probes probes;
    private @Nullable RunMetrics metrics;
    private @Nullable Instant lastCheckpoint;

    public Monitor(String name, MeterRegistry registry, Storage storage) {
        this.name = name;
        this.registry = registry;
        this.storage = storage;
        meters = new Meters(registry, Tags.of("pipeline", name));
        meters.gauge("running", "1 while the pipeline runs, and otherwise 0", () -> state() == State.RUNNING ? 1 : 0);
        meters.counter("restarts", "Failures that led to a restart", restarts::get);
        meters.gauge(
                "state.disk.bytes",
                "Disk taken by checkpoints, posted rows and rejects",
                () -> storage.stateBytes().getAsLong());
        meters.gauge(
                "backlog.bytes",
                "Posted rows that the pipeline has not read yet",
                () -> storage.backlogBytes().getAsLong());
    }

    public String name() {
        return name;
    }

    public State state() {
        return phase.state();
    }

    public void enter(State state) {
        phase = new Views.Phase(state, Instant.now(), null, null);
        log("change", state.toString());
    }

    /** With no time for another try, the failure is final. */
    public void fail(String error, @Nullable Instant retryAt) {
        phase = new Views.Phase(retryAt == null ? State.FAILED : State.RESTARTING, Instant.now(), error, retryAt);
        restarts.addAndGet(retryAt == null ? 0 : 1);
        log("error", error);
    }

    public void note(String notice) {
        log("note", notice);
    }

    private synchronized void log(String kind, String message) {
        keep(events, new Views.Event(Instant.now(), kind, message), RECENT);
    }

    private static <T> void keep(Deque<T> latest, T entry, int most) {
        latest.add(entry);
        if (latest.size() > most) {
            latest.remove();
        }
    }

    public void describe(Views.Submitted what) {
        submitted = what;
    }

    /** Shows a plan that is not running. */
    public synchronized void show(Explanation planned) {
        plan = planned.plan();
        flowchart = Flowchart.still(planned.outline(), Reading.zero());
        taps.follow(planned.plan());
    }

    public synchronized void follow(Run started) {
        run = started;
        attach(started);
        enter(State.RUNNING);
    }

    /** On a cluster, each placement of a run has a plan, probes and figures of its own. */
    private void attach(Run to) {
        Probes watched = to.probes();
        Plan own = watched.plan();
        probes = watched;
        show(new Explanation(own, null));
        Optional.ofNullable(metrics).ifPresent(RunMetrics::close);
        metrics = new RunMetrics(to, name);
        metrics.bindTo(registry);
        watched.watch(new Probes.Watcher() {
            @Override
            public void sent(int stage, Batch rows) {
                taps.offer(own, stage, rows);
            }

            @Override
            public void written(int rows, long latencyNs) {
                latencies.add(latencyNs, rows);
            }
        });
        if (to.progress().stages().size() > own.stages().size()) {
            Thread.ofPlatform().daemon().name("millrace-outline").start(() -> askWorkers(to, watched));
        }
    }

    private void askWorkers(Run spread, Probes placement) {
        try {
            List<StageOutline> outline = spread.explain().outline();
            synchronized (this) {
                if (placement.equals(probes) && placement.equals(spread.probes()) && flowchart != null) {
                    flowchart = new Flowchart(outline, flowchart.earlier(), flowchart.later());
                }
            }
        } catch (PipelineException | RunException problem) {
            note("the workers' stages are not shown: " + Messages.reason(problem));
        }
    }

    /** Takes the last figures of a run that has ended. */
    public synchronized void release() {
        Run ended = run;
        if (ended != null) {
            sample();
            Flowchart last = requireNonNull(flowchart);
            keepTotals();
            ended.lastCheckpoint().ifPresent(taken -> lastCheckpoint = taken.at());
            flowchart = Flowchart.still(last.outline(), last.later());
            now = Views.Point.still();
            run = null;
        }
    }

    private void keepTotals() {
        past = past.plus(requireNonNull(flowchart).later().summary());
        requireNonNull(probes).recentRejects().forEach(reject -> keep(pastRejects, Views.Reject.of(reject), RECENT));
    }

    /** Adds a point to the history. */
    public synchronized void sample() {
        if (run != null) {
            measure(run);
            keep(history, now, HISTORY_POINTS);
        } else if (state() != State.FINISHED) {
            // A finished pipeline keeps the history of its run.
            keep(history, Views.Point.still(), HISTORY_POINTS);
        }
    }

    private void measure(Run live) {
        // Taken first, so that they cannot be those of a later placement than the one that is checked.
        Summary figures = live.progress();
        if (!live.probes().equals(probes)) {
            keepTotals();
            attach(live);
            return;
        }
        Reading earlier = requireNonNull(flowchart).later();
        Reading later = Reading.of(requireNonNull(plan), requireNonNull(probes), figures);
        Optional<Latencies.Seconds> latency = latencies.take();
        flowchart = new Flowchart(flowchart.outline(), earlier, later);
        now = new Views.Point(
                Instant.now(),
                later.rate(earlier, reading -> reading.summary().rowsRead()),
                later.rate(earlier, reading -> reading.summary().rowsWritten()),
                later.rate(earlier, reading -> reading.summary().rowsRejected()),
                latency.map(Latencies.Seconds::median).orElse(null),
                latency.map(Latencies.Seconds::p99).orElse(null),
                figures.memoryBytes(),
                live.deviceMemoryBytes());
    }

    public synchronized List<Views.Point> history() {
        return List.copyOf(history);
    }

    public Views.Status status() {
        return status(storage.stateBytes().getAsLong(), storage.backlogBytes().getAsLong());
    }

    private synchronized Views.Status status(long stateBytes, long backlogBytes) {
        Optional<Run> live = Optional.ofNullable(run);
        return new Views.Status(
                name,
                phase,
                restarts.get(),
                live.map(Run::progress).map(past::plus).orElse(past),
                now,
                plan == null ? 0 : plan.settings().memoryBytes(),
                live.flatMap(_ -> watermarkLag()).map(Units::seconds).orElse(null),
                live.flatMap(Run::checkpointAge)
                        .or(() -> Optional.ofNullable(lastCheckpoint).map(at -> Duration.between(at, Instant.now())))
                        .map(Units::seconds)
                        .orElse(null),
                stateBytes,
                backlogBytes,
                Optional.ofNullable(flowchart)
                        .flatMap(Flowchart::bottleneckTitle)
                        .orElse(null),
                history.stream()
                        .skip(Math.max(0, history.size() - TREND_POINTS))
                        .map(point -> Math.round(point.readRate()))
                        .toList());
    }

    private Optional<Duration> watermarkLag() {
        return IntStream.range(0, requireNonNull(plan).stages().size())
                .mapToObj(requireNonNull(probes)::watermarkLag)
                .flatMap(Optional::stream)
                .max(Comparator.naturalOrder());
    }

    public Views.Detail detail() {
        return detail(status());
    }

    private synchronized Views.Detail detail(Views.Status status) {
        Deque<Views.Reject> rejects = new ArrayDeque<>(pastRejects);
        if (run != null) {
            run.probes().recentRejects().forEach(reject -> keep(rejects, Views.Reject.of(reject), RECENT));
        }
        return new Views.Detail(
                status,
                submitted,
                plan == null ? Map.of() : StepRows.typesIn(plan),
                flowchart == null ? List.of() : flowchart.stages(),
                List.copyOf(events),
                List.copyOf(rejects));
    }

    /** A sample of a step's rows as server-sent events, through restarts and replacements. */
    public Flux<String> tap(String step, int rowsPerSecond) {
        return taps.open(step, rowsPerSecond);
    }

    @Override
    public synchronized void close() {
        taps.close();
        meters.dispose();
        Optional.ofNullable(metrics).ifPresent(RunMetrics::close);
    }
}
