package dev.millrace.scheduler;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Units;
import dev.millrace.engine.device.Kernel;
import dev.millrace.engine.device.RemoteKernel;
import dev.millrace.engine.device.Unit;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.LinkStep;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.plan.Chain;
import dev.millrace.engine.plan.Flowing;
import dev.millrace.engine.plan.Settings;
import dev.millrace.engine.plan.Stage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Fixes each stage's batch size and queue lengths, so that the memory bound is known and within the budget. */
final class MemoryPlan {
    private static final long LARGEST_BATCH_BYTES = 4 << 20;
    private static final long SMALLEST_WORTHWHILE_BYTES = 64 << 10;
    private static final int MOST_BATCH_ROWS = 1 << 16;
    private static final int DEEPEST_QUEUE = 4;

    /** A core needs some tens of milliseconds for these. A heavier batch would leave the other lanes idle in a short run. */
    private static final long MOST_BATCH_OPERATIONS = 1L << 31;

    /** More than this in flight gains nothing, however large the budget is. */
    private static final long AMPLE_BYTES_PER_LANE = 128 << 20;

    /** Above a throttle, a batch holds about this much time, so that a stop is never stuck behind a queue. */
    private static final double THROTTLED_BATCH_SECONDS = 0.05;

    /** Reactor's operators call one another directly, so a long run of them needs a queue now and then. */
    private static final int STAGES_PER_RELAY = 16;

    private final List<Stage> stages;
    private final Settings settings;
    private final boolean ordersBadRows;
    private final Surroundings around;

    /** Those of the stages that are offloaded. */
    private final List<Optional<Kernel>> kernels;

    private final long[] rowOperations;

    MemoryPlan(List<Stage> stages, Settings settings, boolean ordersBadRows) {
        this.stages = stages;
        this.settings = settings;
        this.ordersBadRows = ordersBadRows;
        around = Surroundings.of(stages);
        kernels = stages.stream()
                .map(stage -> stage.isOffloaded() ? stage.kernel() : Optional.<Kernel>empty())
                .toList();
        rowOperations = stages.stream()
                .mapToLong(stage -> stage.chain() == null || stage.isOffloaded()
                        ? 0
                        : Cost.of(stage.chain().program()).operations())
                .toArray();
    }

    /** Shrinks batches first and queues next. Half of the budget is left for state wherever that is possible. */
    List<Flowing> fit() {
        long half = settings.memoryBytes() / 2;
        long ample = settings.lanes() * AMPLE_BYTES_PER_LANE;
        // Queues are given up to make room for state, but not merely to stay below what is ample.
        return (ample < half ? within(ample, 1) : within(half, 0))
                .or(() -> within(settings.memoryBytes(), 0))
                .orElseThrow(this::tooLarge);
    }

    private Optional<List<Flowing>> within(long limitBytes, int leastDepth) {
        for (int depth = DEEPEST_QUEUE; depth >= leastDepth; depth--) {
            long leastBytes = depth == 0 ? 1 : SMALLEST_WORTHWHILE_BYTES;
            for (long bytes = LARGEST_BATCH_BYTES; bytes >= leastBytes; bytes /= 2) {
                List<Flowing> flows = flows(bytes, depth);
                if (total(flows) <= limitBytes && overfull(flows).isEmpty()) {
                    return Optional.of(flows);
                }
            }
        }
        return Optional.empty();
    }

    private PipelineException tooLarge() {
        List<Flowing> least = flows(1, 0);
        return overfull(least).orElse(overBudget(total(least)));
    }

    private PipelineException overBudget(long neededBytes) {
        Stage largest = stages.get(IntStream.range(0, stages.size())
                .boxed()
                .max(Comparator.comparingLong(i -> Math.max(footprint(i, 1), working(i, 1, 1))))
                .orElseThrow());
        return largest.last()
                .label()
                .mistake("even one row at a time, the pipeline needs " + Units.formatSize(neededBytes)
                        + " of memory, but the budget is " + Units.formatSize(settings.memoryBytes())
                        + "; this step, with rows of " + largest.schema()
                        + ", needs the most. Raise the budget with --memory, or make the rows smaller");
    }

    /** The complaint about the first stage that does not fit its device, beside the earlier ones there. */
    private Optional<PipelineException> overfull(List<Flowing> flows) {
        Map<String, Long> used = new HashMap<>();
        for (int i = 0; i < stages.size(); i++) {
            Stage stage = stages.get(i);
            Flowing flow = flows.get(i);
            for (Unit unit : stage.isOffloaded() ? Site.of(stage).units() : List.<Unit>of()) {
                long bytes = requireNonNull(used.merge(
                        unit.name(),
                        deviceBytes(
                                kernels.get(i).orElseThrow(),
                                unit.lanes().size(),
                                flow.concurrency() + flow.prefetch(),
                                flow.batchRows()),
                        Long::sum));
                if (bytes > unit.memoryBytes()) {
                    return Optional.of(stage.last()
                            .label()
                            .mistake("even one row at a time, the pipeline needs " + Units.formatSize(bytes) + " on "
                                    + unit.name() + ", whose memory budget is "
                                    + Units.formatSize(unit.memoryBytes())));
                }
            }
        }
        return Optional.empty();
    }

    private static long deviceBytes(Kernel kernel, int lanes, int batches, int rows) {
        return ((RemoteKernel) kernel).deviceBytes(lanes, batches, rows);
    }

    /** With one row in work and one waiting. */
    static long leastDeviceBytes(Kernel kernel) {
        return deviceBytes(kernel, 2, 2, 1);
    }

    private static long total(List<Flowing> flows) {
        return flows.stream().mapToLong(Flowing::memoryBytes).sum();
    }

    /** A depth of zero means one batch at a time, whatever the number of lanes. */
    private List<Flowing> flows(long batchBytes, int depth) {
        List<Flowing> flows = new ArrayList<>();
        // What one batch from each stage keeps alive, counting the larger batch that it may be a view of.
        long[] held = new long[stages.size()];
        for (int i = 0; i < stages.size(); i++) {
            Stage stage = stages.get(i);
            boolean forwards = around.has(i, OperatorStep.Trait.FORWARDS_BATCHES)
                    || stage.step() instanceof SinkStep
                    || stage.step() instanceof LinkStep.Outbound;
            int upstreamRows = stage.inputs().stream()
                    .mapToInt(edge -> flows.get(edge.from()).batchRows())
                    .max()
                    .orElse(0);
            int rows = forwards
                    ? upstreamRows
                    : Math.min(batchRows(i, batchBytes), stage.isStateless() ? upstreamRows : Integer.MAX_VALUE);
            boolean shallow = depth == 0 || around.isAfterDropping(i);
            int prefetch = shallow ? 1 : depth;
            int concurrency =
                    shallow || !stage.isStateless() ? 1 : depth * stage.lanes().size();
            boolean relayed = stage.isStateless()
                    && (around.readers(i) > 1
                            || i % STAGES_PER_RELAY == 0
                            || stages.size() > STAGES_PER_RELAY * STAGES_PER_RELAY);
            long arriving =
                    stage.inputs().stream().mapToLong(edge -> held[edge.from()]).sum();
            long own = forwards ? 0 : footprint(i, rows);
            held[i] = forwards || passesColumnsOn(stage) ? Math.max(own, arriving) : own;
            long queued = (prefetch + 1L) * (arriving + (relayed ? held[i] : 0));
            long inWork = stage.isStateless() ? concurrency * (arriving + own) : batchesInWork(stage) * own;
            if (around.has(i, OperatorStep.Trait.SPLITS_BY_KEY)) {
                inWork += OperatorStep.SPLIT_BATCHES
                        * (3 * arriving + stage.lanes().size() * own);
            }
            flows.add(new Flowing(
                    rows,
                    prefetch,
                    concurrency,
                    queued + inWork + working(i, rows, concurrency),
                    ordersBadRows || around.isBeforeEarlyEnd(i),
                    around.spills(i),
                    relayed));
        }
        return flows;
    }

    /** Of its own batches, for a stage that is not stateless. */
    private static int batchesInWork(Stage stage) {
        return switch (stage.step()) {
            case SourceStep _ -> 3;
            case LinkStep.Inbound _ -> LinkStep.Inbound.BATCHES;
            default -> 1;
        };
    }

    private int batchRows(int stage, long batchBytes) {
        double paced = around.rowsPerSecond(stage) * THROTTLED_BATCH_SECONDS;
        return Math.clamp(
                Math.min((long) paced, MOST_BATCH_OPERATIONS / Math.max(rowOperations[stage], 1)),
                1,
                Math.min(
                        settings.batchRows(),
                        rowsIn(batchBytes, stages.get(stage).schema())));
    }

    static int largestBatchRows(Schema schema) {
        return rowsIn(LARGEST_BATCH_BYTES, schema);
    }

    private static int rowsIn(long batchBytes, Schema schema) {
        return Math.clamp(batchBytes / Math.max(rowBytes(schema), 1), 1, MOST_BATCH_ROWS);
    }

    static long rowBytes(Schema schema) {
        return schema.types().stream()
                .mapToLong(type -> type.bytes() + (type.element() == DType.STRING ? Batch.PLANNED_STRING_BYTES : 0))
                .sum();
    }

    private static boolean passesColumnsOn(Stage stage) {
        Chain chain = stage.chain();
        return chain == null
                ? stage.step() instanceof OperatorStep
                : !chain.columns().stream().allMatch(Chain::isComputed);
    }

    private long footprint(int stage, int rows) {
        return Batch.footprint(stages.get(stage).schema().types(), rows);
    }

    /** Memory apart from batches: state, a kernel's own, and its results before rows are taken out of them. */
    private long working(int index, int rows, int concurrency) {
        Stage stage = stages.get(index);
        Chain chain = stage.chain();
        if (chain == null || stage.isOffloaded()) {
            return kernels.get(index)
                            .map(kernel -> kernel.memoryBytes(concurrency, rows))
                            .orElse(0L)
                    + (stage.step() instanceof OperatorStep step
                            ? step.stateBytes(stage.inputs().stream()
                                    .map(Stage.Edge::schema)
                                    .toList())
                            : 0);
        }
        long uncompacted = chain.dropsRows() ? footprint(index, rows) + 2 * Pool.footprint(rows) : 0;
        return chain.kernel().memoryBytes(stage.lanes().size(), rows)
                + Math.min(concurrency, stage.lanes().size()) * uncompacted;
    }
}
