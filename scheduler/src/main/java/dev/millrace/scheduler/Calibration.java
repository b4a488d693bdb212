package dev.millrace.scheduler;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.device.Accelerator;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.DiskCache;
import dev.millrace.engine.device.Kernel;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.device.RemoteKernel;
import dev.millrace.engine.device.Session;
import dev.millrace.engine.device.Trip;
import dev.millrace.engine.device.Unit;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.expr.Lowering;
import dev.millrace.engine.ir.Program;
import dev.millrace.engine.memory.Pool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Measures a unit's rates by timing a small program for each kind of work. */
final class Calibration {
    private static final Schema ROW = Schema.of("x", "f32[256]");
    private static final Map<String, Tensor> CONSTANTS =
            Map.of("weights", Tensor.ofDoubles(Type.of(DType.F32, 256, 256), Math::sin));

    /** A trial grows until it takes this long, or is as large as a batch gets. On a busy machine a longer one is always interrupted. */
    private static final long TRIAL_NS = 1_000_000;

    private static final int MOST_ROWS = 4096;

    /** A run's batches seldom lie in the cache, so the trial of streaming is larger than a CPU's cache. */
    private static final int STREAMED_ROWS = 16 * MOST_ROWS;

    /** In a run, batches also move between the caches of cores, which makes streaming about this much dearer. */
    private static final double HAND_OVER = 1.4;

    private static final int TRIALS = 5;

    /** The processor time that the JIT compiler is given for a CPU's vector kernel, and for a scalar one. */
    private static final long WARM_UP_NS = 3_000_000_000L;

    private static final long SCALAR_WARM_UP_NS = 200_000_000;

    private static final long PATIENCE_NS = 10_000_000_000L;

    /** The compiler needs a core too. */
    private static final long PAUSE_NS = 10_000_000;

    private static final Map<String, Rates> KNOWN = new ConcurrentHashMap<>();

    private final Device device;
    private final Lane lane;
    private final Pool pool;
    private final Batch rows;

    private Calibration(Device device, Lane lane, Pool pool) {
        this.device = device;
        this.lane = lane;
        this.pool = pool;
        Column column = Column.allocate(pool, ROW.type(0), STREAMED_ROWS);
        for (int i = 0; i < STREAMED_ROWS * ROW.type(0).size(); i++) {
            column.data().setAtIndex(JAVA_FLOAT, i, (i % 61 - 30.5f) / 16);
        }
        rows = new Batch(STREAMED_ROWS, List.of(column), Places.counting("row", 0));
    }

    /** Measures on first use, and keeps the result on disk for every unit of the same model. */
    static Rates ratesOf(Device device, Unit unit) {
        String key = List.of(
                        device.type(),
                        unit.model(),
                        Runtime.version(),
                        Stream.of(Cost.Kind.values()).map(kind -> kind.probe).toList())
                .toString();
        return KNOWN.computeIfAbsent(
                key,
                _ -> Rates.parse(DiskCache.get("rates", key, () -> {
                    try (Pool pool = new Pool(Long.MAX_VALUE, Integer.MAX_VALUE)) {
                        return new Calibration(device, unit.lanes().getFirst(), pool)
                                .measure()
                                .toText();
                    }
                })));
    }

    private Rates measure() {
        Map<Cost.Kind, Double> workNs = new EnumMap<>(Cost.Kind.class);
        double batchNs = Double.POSITIVE_INFINITY;
        // The JIT compiler may get to a scalar probe only after its first turn.
        for (int round = 0; round < (device instanceof Accelerator ? 1 : 2); round++) {
            for (Cost.Kind kind : Cost.Kind.values()) {
                Program program =
                        Program.of(List.of(Lowering.lower(Expr.parse(kind.probe), Lowering.inputs(ROW), CONSTANTS)
                                .node()));
                Timing timing =
                        device instanceof Accelerator remote ? timeRemote(remote, program) : timeLocal(program, kind);
                workNs.merge(kind, timing.rowNs() / Cost.of(program).amount(kind), Math::min);
                batchNs = Math.min(batchNs, timing.batchNs());
            }
        }
        if (!(device instanceof Accelerator remote)) {
            return new Rates(workNs, batchNs, 0, 0);
        }
        try (Session session = remote.open()) {
            double bytes = (double) ROW.type(0).bytes();
            double upload = time(batch -> visit(session, trip -> trip.upload(batch.column(0), batch.rows())))
                    .rowNs();
            double download = time(batch -> visit(
                            session,
                            trip -> trip.download(
                                    trip.hold(
                                            Column.allocate(session.queue(lane).memory(), ROW.type(0), batch.rows())),
                                    batch.rows())))
                    .rowNs();
            return new Rates(workNs, batchNs, upload / bytes, download / bytes);
        }
    }

    private Timing timeLocal(Program program, Cost.Kind kind) {
        try (Kernel.Loaded kernel = device.compile(program).load(pool, MOST_ROWS)) {
            Consumer<Batch> run = batch -> kernel.run(batch, lane).forEach(Column::release);
            warmUp(kernel, run, kind.isVectorised() && device.notices().isEmpty());
            Timing timing = time(run);
            return kind == Cost.Kind.STREAM
                    ? new Timing(timing.batchNs(), onLane(() -> streamedRowNs(kernel)))
                    : timing;
        }
    }

    private void warmUp(Kernel.Loaded kernel, Consumer<Batch> run, boolean awaitsVectors) {
        long startNs = System.nanoTime();
        long usedNs = processorNs();
        long allowedNs = awaitsVectors ? WARM_UP_NS : SCALAR_WARM_UP_NS;
        while (System.nanoTime() - startNs < PATIENCE_NS && processorNs() - usedNs < allowedNs) {
            if (awaitsVectors && kernel.vectorShare() >= 0.5) {
                return;
            }
            fastestNs(run, MOST_ROWS / 16);
            LockSupport.parkNanos(awaitsVectors && kernel.vectorShare() == 0 ? PAUSE_NS : 0);
        }
    }

    /** The process's own, so that other programs do not cut the warm-up short and leave a slow rate in the cache. */
    private static long processorNs() {
        return ProcessHandle.current()
                .info()
                .totalCpuDuration()
                .map(Duration::toNanos)
                .orElse(System.nanoTime());
    }

    /** Every batch reads and writes memory of its own. The first pass is slow, as it touches new pages. */
    private double streamedRowNs(Kernel.Loaded kernel) {
        long[] times = new long[STREAMED_ROWS / MOST_ROWS];
        for (int pass = 0; pass < 2; pass++) {
            List<Column> results = new ArrayList<>();
            for (int i = 0; i < times.length; i++) {
                Batch batch = rows.view(i * MOST_ROWS, MOST_ROWS);
                times[i] = elapsedNs(() -> results.addAll(kernel.run(batch, lane)));
                batch.release();
            }
            results.forEach(Column::release);
        }
        Arrays.sort(times);
        return HAND_OVER * times[times.length / 2] / MOST_ROWS;
    }

    private static long elapsedNs(Runnable work) {
        long startNs = System.nanoTime();
        work.run();
        return System.nanoTime() - startNs;
    }

    /** A batch keeps its upload from one trial to the next, so the fastest trial has no copy in it. */
    private Timing timeRemote(Accelerator remote, Program program) {
        RemoteKernel kernel = remote.compile(program);
        try (Session session = remote.open()) {
            return time(batch -> visit(session, trip -> kernel.launch(trip, batch)));
        }
    }

    private void visit(Session session, Consumer<Trip> work) {
        try (Trip trip = new Trip(session, lane, pool)) {
            try {
                work.accept(trip);
            } finally {
                trip.await();
            }
        }
    }

    private record Timing(double batchNs, double rowNs) {}

    private Timing time(Consumer<Batch> work) {
        long leastNs = fastestNs(work, 1);
        int count = 1;
        long ns;
        do {
            count *= 4;
            ns = fastestNs(work, count);
        } while (count < MOST_ROWS && ns - leastNs < TRIAL_NS);
        // A fast device's work can vanish in the noise of the wait for it.
        return new Timing((double) leastNs, Math.max((double) (ns - leastNs), ns / 8.0) / (count - 1));
    }

    private long fastestNs(Consumer<Batch> work, int count) {
        Batch batch = new Batch(count, List.of(rows.column(0).view(0, count)), rows.places());
        try {
            return onLane(() -> LongStream.range(0, TRIALS)
                    .map(_ -> elapsedNs(() -> work.accept(batch)))
                    .min()
                    .orElseThrow());
        } finally {
            batch.release();
        }
    }

    private <T> T onLane(Supplier<T> work) {
        try {
            return CompletableFuture.supplyAsync(work, lane::submit).join();
        } catch (CompletionException failed) {
            throw new RunException(
                    "cannot measure " + lane + ": " + Messages.reason(requireNonNull(failed.getCause())), failed);
        }
    }
}
