package dev.millrace.service.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.plan.Plan;
import dev.millrace.operators.files.text.JsonLinesEncoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * One client's sample of a step's rows. The pipeline's thread only copies rows, as far as an allowance goes, and never
 * waits. All else happens on a shared thread, which rests for longer than it works. What does not fit is counted.
 */
final class Tap {
    private static final Scheduler WORKERS =
            Schedulers.newBoundedElastic(2, Integer.MAX_VALUE, "millrace-tap", 10, true);
    private static final long BYTES_PER_SECOND = 1 << 20;

    /** The allowance comes in lumps, so that a sample is made of runs of consecutive rows. */
    private static final int LUMPS_PER_SECOND = 5;

    private static final long LUMP_NS = 1_000_000_000 / LUMPS_PER_SECOND;
    private static final Duration TURN = Duration.ofMillis(50);
    private static final int REST_PER_WORK = 9;
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);

    private record Sample(StepRows step, Batch rows) {}

    private record Text(String events, Duration work) {}

    private final String step;
    private final int rowsPerSecond;
    private final Deque<Sample> waiting = new ArrayDeque<>();
    private volatile @Nullable StepRows source;
    private volatile boolean closed;
    private volatile boolean ended;

    /** Guards the kernel's memory. The pipeline's threads never wait for it. */
    private final Object working = new Object();

    private @Nullable StepRows prepared;
    private @Nullable Recomputation recomputation;
    private double allowance = 1;
    private double waitingCost;
    private long refilledNs = System.nanoTime();
    private long skipped;
    private long reportedNs = System.nanoTime();

    Tap(String step, int rowsPerSecond) {
        this.step = step;
        this.rowsPerSecond = rowsPerSecond;
    }

    void follow(Plan plan) {
        source = StepRows.find(plan, step).orElse(null);
        closed |= source == null;
    }

    void close() {
        closed = true;
    }

    void offer(Plan plan, int stage, Batch batch) {
        StepRows current = source;
        if (current != null && current.stage() == stage && current.isOf(plan)) {
            take(current, batch);
        }
    }

    private synchronized void take(StepRows from, Batch batch) {
        long lumps = (System.nanoTime() - refilledNs) / LUMP_NS;
        refilledNs += lumps * LUMP_NS;
        allowance = Math.min(1, allowance + (double) lumps / LUMPS_PER_SECOND);
        double cost = cost(from, batch);
        double room = Math.min(allowance, 1 - waitingCost);
        // A row that costs more than a whole second is taken on credit.
        int rows =
                (int) Math.min(batch.rows(), room >= 1 ? Math.max(1, Math.rint(1 / cost)) : Math.max(0, room / cost));
        Batch copy = rows == 0 ? null : from.copy(batch, rows).orElse(null);
        skipped += batch.rows() - (copy == null ? 0 : rows);
        if (copy != null) {
            waiting.add(new Sample(from, copy));
            allowance -= rows * cost;
            waitingCost += rows * cost;
        }
    }

    /** The seconds of allowance that a row takes. */
    private double cost(StepRows from, Batch batch) {
        long bytes = Math.max(rowBytes(from.taken()), rowBytes(from.columns()));
        for (Column column : batch.columns()) {
            if (column.type().element() == DType.STRING && batch.rows() > 0) {
                bytes += column.bytes(0).byteSize();
            }
        }
        return Math.max(1.0 / rowsPerSecond, (double) bytes / BYTES_PER_SECOND);
    }

    private static long rowBytes(Schema schema) {
        long bytes = 0;
        for (Type type : schema.types()) {
            bytes += type.bytes();
        }
        return bytes;
    }

    /** The next turn is taken only when the client has room for it. */
    Flux<String> events() {
        return Mono.fromCallable(this::turn)
                .subscribeOn(WORKERS)
                .flatMapMany(text -> Flux.just(text.events())
                        .concatWith(Mono.delay(TURN.plus(text.work().multipliedBy(REST_PER_WORK)))
                                .then(Mono.empty())))
                .repeat(() -> !closed)
                .filter(events -> !events.isEmpty())
                .startWith(": open\n\n")
                .doFinally(_ -> {
                    ended = true;
                    WORKERS.schedule(() -> prepare(null));
                });
    }

    private Text turn() throws IOException {
        ByteArrayOutputStream events = new ByteArrayOutputStream();
        long workNs = 0;
        for (Sample sample : drain()) {
            synchronized (working) {
                if (ended) {
                    break;
                }
                prepare(sample.step());
                long startNs = System.nanoTime();
                Batch rows = recomputation == null ? sample.rows() : recomputation.apply(sample.rows());
                JsonLinesEncoder encoder = new JsonLinesEncoder(sample.step().columns());
                for (int row = 0; row < rows.rows(); row++) {
                    events.writeBytes("data: ".getBytes(UTF_8));
                    encoder.write(rows.view(row, 1), events);
                    events.write('\n');
                }
                workNs += System.nanoTime() - startNs;
            }
        }
        return new Text(events.toString(UTF_8) + report(), Duration.ofNanos(workNs));
    }

    @SuppressWarnings("ReferenceEquality") // There is one for each plan, and comparing plans is slow.
    private void prepare(@Nullable StepRows next) {
        synchronized (working) {
            if (prepared != next) {
                Optional.ofNullable(recomputation).ifPresent(Recomputation::close);
                recomputation = null;
                prepared = next;
                recomputation = next == null ? null : next.recomputation().orElse(null);
            }
        }
    }

    private synchronized List<Sample> drain() {
        List<Sample> samples = List.copyOf(waiting);
        waiting.clear();
        waitingCost = 0;
        return samples;
    }

    /** A comment, which also shows when a client has gone. */
    private synchronized String report() {
        if (System.nanoTime() - reportedNs < HEARTBEAT.toNanos()) {
            return "";
        }
        reportedNs = System.nanoTime();
        return ": skipped " + skipped + "\n\n";
    }
}
