package dev.millrace;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.StepLabel;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Units;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.DeviceProvider;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.DeviceName;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.Output;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.plan.Plan;
import dev.millrace.engine.plan.Settings;
import dev.millrace.scheduler.Explanation;
import dev.millrace.scheduler.Hardware;
import dev.millrace.scheduler.Planner;
import dev.millrace.spi.Access;
import dev.millrace.spi.Cluster;
import dev.millrace.spi.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** The engine: the lanes that pipelines run on. It is thread-safe, and one is enough for a process. */
public final class Millrace implements AutoCloseable {
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(10);

    private final Settings settings;
    private final List<Device> devices;
    private final @Nullable Millrace owner;
    private final @Nullable Cluster cluster;
    private final Consumer<String> onNotice;
    private final Set<String> noticed = ConcurrentHashMap.newKeySet();
    private final Set<Job> running = ConcurrentHashMap.newKeySet();
    private final @Nullable Checkpoints checkpoints = Checkpoints.fromProperties();
    private boolean closed;

    private Millrace(
            Settings settings, Consumer<String> onNotice, Function<Cluster.Submitter, @Nullable Cluster> clusters) {
        this.settings = settings;
        this.onNotice = onNotice;
        owner = null;
        devices = DeviceProvider.openAll(settings.lanes());
        try {
            cluster = clusters.apply(new Cluster.Submitter(settings, devices, onNotice));
        } catch (RuntimeException problem) {
            devices.forEach(Device::close);
            throw problem;
        }
    }

    private Millrace(Millrace owner, Settings settings, Consumer<String> onNotice) {
        this.owner = owner;
        this.settings = settings;
        this.onNotice = onNotice;
        devices = owner.devices;
        cluster =
                owner.cluster == null ? null : owner.cluster.share(new Cluster.Submitter(settings, devices, onNotice));
    }

    /** An engine with the default settings. */
    public static Millrace start() {
        return builder().start();
    }

    public static Builder builder() {
        return new Builder();
    }

    /**
     * An engine on this one's lanes, with a memory budget for each run and a taker of notices of its own. Closing it
     * cancels only its own runs, which must end before this one is closed.
     */
    public Millrace share(String memory, Consumer<String> notices) {
        return new Millrace(
                this,
                new Settings(
                        settings.lanes(),
                        Units.size(memory),
                        settings.batchRows(),
                        settings.latency(),
                        settings.device()),
                notices);
    }

    /** Starts a pipeline, or throws a {@link PipelineException} with nothing run. */
    public Run run(Pipeline pipeline) {
        return start(pipeline.graph(), checkpoints);
    }

    /** Starts a pipeline that takes checkpoints, from the last one in their directory if there is any. */
    public Run run(Pipeline pipeline, Checkpoints checkpoints) {
        return start(pipeline.graph(), checkpoints);
    }

    /** Plans a pipeline without running it. */
    public Explanation explain(Pipeline pipeline) {
        return cluster != null
                ? cluster.explain(pipeline.graph())
                : new Explanation(Planner.plan(pipeline.graph(), settings, devices), null, devices);
    }

    /** The devices with their measured rates, and why any is unusable. The first call on a host takes a few seconds. */
    public String describeDevices() {
        return cluster != null ? cluster.describe() : new Hardware(devices).describe();
    }

    /**
     * A flow's rows, in batches that are the subscriber's own copies. Each subscription runs the pipeline anew, with
     * all of its sinks. Demand sets the pace, and cancelling cancels the run.
     */
    public Flux<Rows> flux(Flow flow) {
        return flux(flow, Set.copyOf(flow.schema().names()));
    }

    /**
     * As {@link #flux(Flow)}, row by row: as records whose components name the columns to take, or as the arrays,
     * numbers or strings of the only column.
     */
    public <T> Flux<T> flux(Flow flow, Class<T> type) {
        try {
            Set<String> columns = Set.copyOf(new RowReader<>(type, flow.schema()).columns());
            RowReader<T> reader = new RowReader<>(type, flow.schema().retain(columns));
            return flux(flow, columns)
                    .concatMapDelayError(
                            rows -> Flux.range(0, rows.size()).map(row -> reader.read(rows.batch(), row)), false, 1);
        } catch (PipelineException problem) {
            throw problem.at(Callers.origin(), "");
        }
    }

    private Flux<Rows> flux(Flow flow, Set<String> columns) {
        StepLabel label = new StepLabel("flux", Callers.origin());
        return Flux.create(subscriber -> {
            Handoff<Rows> handoff = new Handoff<>(subscriber);
            Run run = start(new Tap(columns, schema -> new Copies(schema, handoff)).attachTo(flow, label));
            subscriber.onCancel(run::cancel);
            run.end().subscribe(_ -> subscriber.complete(), failure -> {
                if (!subscriber.isCancelled()) {
                    subscriber.error(failure);
                }
            });
        });
    }

    private record Copies(Schema schema, Handoff<Rows> handoff) implements Output<Batch> {
        @Override
        public void write(Batch batch) throws InterruptedException {
            handoff.put(Rows.copyOf(schema, batch, Allocator.HEAP));
        }

        @Override
        public boolean isReady() {
            return handoff.hasDemand();
        }
    }

    /** Runs row-wise steps as a function from a record to a Mono of another, until it is closed. */
    public <I, O> RowFunction<I, O> function(Class<I> input, Class<O> output, UnaryOperator<Flow> steps) {
        return function(input, Schema.empty(), output, steps);
    }

    /** As {@link #function(Class, Class, UnaryOperator)}, with a schema that gives the shapes of input arrays. */
    public <I, O> RowFunction<I, O> function(
            Class<I> input, Schema shapes, Class<O> output, UnaryOperator<Flow> steps) {
        return new RowFunction<>(this, input, shapes, output, steps);
    }

    /** The off-heap memory that all runs hold. */
    public long memoryInUse() {
        return running.stream()
                .mapToLong(job -> job.execution().pool().heldBytes())
                .sum();
    }

    Run start(Graph graph) {
        return start(graph, null);
    }

    private Run start(Graph graph, @Nullable Checkpoints checkpoints) {
        Cluster.Saving saving = checkpoints == null ? null : checkpoints.saving();
        if (cluster != null) {
            return admit(() -> cluster.start(graph, saving));
        }
        Plan plan = Planner.plan(graph, settings, devices);
        plan.notices().stream().filter(noticed::add).forEach(onNotice);
        return admit(() -> LocalJob.start(plan, saving, devices, onNotice));
    }

    private synchronized Run admit(Supplier<Job> starter) {
        if (closed) {
            throw new IllegalStateException("the engine is closed");
        }
        Job job = starter.get();
        running.add(job);
        Run run = new Run(job);
        run.end().onErrorComplete().doFinally(_ -> running.remove(job)).subscribe();
        return run;
    }

    /** Cancels the runs that are still going, and stops the lanes. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        List<Job> left = List.copyOf(running);
        left.forEach(Job::cancel);
        CompletableFuture.allOf(left.stream().map(Job::end).toArray(CompletableFuture<?>[]::new))
                .orTimeout(CLOSING_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(_ -> null)
                .join();
        if (owner == null) {
            Optional.ofNullable(cluster).ifPresent(Cluster::close);
            devices.forEach(Device::close);
        }
    }

    /** Settings for an engine. None of them changes a result. Each default yields to a system property. */
    public static final class Builder {
        private int lanes =
                Integer.getInteger("millrace.lanes", Runtime.getRuntime().availableProcessors());
        private long memoryBytes =
                property("memory").map(Units::size).orElse(Runtime.getRuntime().maxMemory());
        private int batchRows = Integer.getInteger("millrace.batch-rows", Integer.MAX_VALUE);
        private Duration latency = property("latency").map(Units::duration).orElse(Duration.ofMillis(1));
        private @Nullable DeviceName device =
                property("device").map(DeviceName::parse).orElse(null);
        private Consumer<String> onNotice =
                notice -> System.getLogger(Millrace.class.getName()).log(System.Logger.Level.WARNING, notice);

        private @Nullable String coordinators = property("cluster").orElse(null);
        private @Nullable Integer workers = Integer.getInteger("millrace.workers");
        private @Nullable Path secretFile =
                property("secret-file").map(Path::of).orElse(null);
        private @Nullable String bind = property("bind").orElse(null);
        private @Nullable Path aeronDirectory =
                property("aeron-dir").map(Path::of).orElse(null);

        private Builder() {}

        private static Optional<String> property(String name) {
            return Optional.ofNullable(System.getProperty("millrace." + name));
        }

        /** The number of CPU lanes; by default one for each processor. */
        public Builder lanes(int count) {
            lanes = count;
            return this;
        }

        /** The off-heap budget of each run, such as {@code "512MiB"}; by default as much as the JVM's largest heap. */
        public Builder memory(String size) {
            memoryBytes = Units.size(size);
            return this;
        }

        /** An upper bound on the rows of a batch. */
        public Builder batchRows(int rows) {
            batchRows = rows;
            return this;
        }

        /** How long a Publisher's item may wait for others to share its batch; by default a millisecond. With zero, a row
         * is worked on and handed to a subscriber by the thread that brought it, so subscribers must not block. */
        public Builder latency(Duration target) {
            latency = target;
            return this;
        }

        /** A wish for the steps that demand no device. */
        public Builder device(String name) {
            device = DeviceName.parse(name);
            return this;
        }

        /** Takes remarks such as a missing JVM flag or a stall, which otherwise go to {@link System.Logger}. */
        public Builder onNotice(Consumer<String> handler) {
            onNotice = handler;
            return this;
        }

        /** Runs pipelines on the cluster whose coordinators are at {@code HOST[:PORT]}, with commas between. */
        public Builder cluster(String addresses) {
            coordinators = addresses;
            return this;
        }

        /** Runs pipelines on a cluster of its own, of processes {@code w1}, {@code w2}, ... with this class path. */
        public Builder workers(int count) {
            workers = count;
            return this;
        }

        /** The file that holds the cluster's secret. Without it, the secret may be in {@code MILLRACE_SECRET}. */
        public Builder secretFile(Path file) {
            secretFile = file;
            return this;
        }

        /** The {@code HOST[:PORT]} at which workers reach this process; by default the one that leads to the cluster. */
        public Builder bind(String address) {
            bind = address;
            return this;
        }

        /** Reaches the cluster through an Aeron media driver that is already running. By default one is embedded. */
        public Builder aeronDirectory(Path directory) {
            aeronDirectory = directory;
            return this;
        }

        public Millrace start() {
            return new Millrace(
                    new Settings(lanes, memoryBytes, batchRows, latency, device), onNotice, this::openCluster);
        }

        private @Nullable Cluster openCluster(Cluster.Submitter submitter) {
            if (coordinators == null && (secretFile != null || bind != null || aeronDirectory != null)) {
                throw new PipelineException(
                        "a secret, an address to bind and an Aeron directory go with --cluster only");
            }
            if (coordinators != null && workers != null) {
                throw new PipelineException("--workers starts a cluster of its own, so it cannot go with --cluster");
            }
            if (coordinators != null) {
                return clusters().join(new Access(coordinators, secretFile, bind, aeronDirectory), submitter);
            }
            return workers == null ? null : clusters().launch(workers, submitter);
        }

        private static Cluster.Provider clusters() {
            return ServiceLoader.load(Cluster.Provider.class, Millrace.class.getClassLoader())
                    .findFirst()
                    .orElseThrow(() -> new PipelineException("a cluster needs millrace-cluster on the class path"));
        }
    }
}
