package dev.millrace.service.watch;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.Fusion;
import dev.millrace.engine.graph.LinkStep;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.graph.Vertex;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.plan.Plan;
import dev.millrace.engine.plan.Stage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How to get one step's rows from those that pass between stages. A step inside a fused chain has none in memory, so
 * they are computed again from a sample of the chain's input. Columns that the plan has pruned are left out.
 *
 * @param stage the stage whose output is sampled
 * @param taken the columns of that output which are needed
 */
record StepRows(
        Plan plan,
        int stage,
        Schema taken,
        Schema columns,
        @Nullable Fusion fusion) {
    /** The steps that can be tapped, in the plan's order, with the types of their columns. */
    static SequencedMap<String, Map<String, String>> typesIn(Plan plan) {
        SequencedMap<String, Map<String, String>> steps = new LinkedHashMap<>();
        plan.stages().stream()
                .filter(stage -> !(stage.step() instanceof LinkStep))
                .flatMap(stage -> stage.steps().stream())
                .forEach(vertex -> {
                    Map<String, String> types = new LinkedHashMap<>();
                    vertex.schema().visible().toMap().forEach((name, type) -> types.put(name, type.toString()));
                    steps.put(vertex.label().name(), types);
                });
        return steps;
    }

    /** The step's last part, if the plan has the step. */
    static Optional<StepRows> find(Plan plan, String step) {
        for (int index = plan.stages().size() - 1; index >= 0; index--) {
            Stage stage = plan.stages().get(index);
            int part = stage.steps().stream()
                    .map(vertex -> vertex.label().name())
                    .toList()
                    .lastIndexOf(step);
            if (part < 0) {
                continue;
            }
            if (stage.chain() != null && (part < stage.steps().size() - 1 || stage.isOffloaded())) {
                return Optional.of(recomputed(
                        plan, stage.inputs().getFirst(), stage.steps().subList(0, part + 1)));
            }
            int sampled =
                    stage.step() instanceof SinkStep ? stage.inputs().getFirst().from() : index;
            Schema sent = stage.schema().visible();
            return Optional.of(new StepRows(plan, sampled, sent, sent, null));
        }
        return Optional.empty();
    }

    private static StepRows recomputed(Plan plan, Stage.Edge input, List<Vertex> steps) {
        Schema all = steps.getLast().schema().visible();
        Schema columns = all.retain(all.names().stream()
                .filter(name -> input.schema().names().containsAll(prune(steps, Set.of(name), new ArrayDeque<>())))
                .collect(Collectors.toSet()));
        Deque<RowStep> pruned = new ArrayDeque<>();
        Schema taken = input.schema().retain(prune(steps, Set.copyOf(columns.names()), pruned));
        return new StepRows(plan, input.from(), taken, columns, Fusion.of(taken, List.copyOf(pruned)));
    }

    /** Collects the steps without the work that no wanted column needs, and gives the input columns that they read. */
    private static Set<String> prune(List<Vertex> steps, Set<String> wanted, Deque<RowStep> pruned) {
        Set<String> needed = wanted;
        for (Vertex vertex : steps.reversed()) {
            RowStep step = (RowStep) vertex.step();
            pruned.push(step.prune(needed));
            needed = step.needs(vertex.schema(), needed);
        }
        return needed;
    }

    @SuppressWarnings("ReferenceEquality") // Each run has a plan of its own, and this is asked for each batch.
    boolean isOf(Plan running) {
        return plan == running;
    }

    /** Copies the first rows of the stage's batch to the heap, unless they are on a device. */
    Optional<Batch> copy(Batch batch, int rows) {
        List<Column> needed = IntStream.of(plan.stages().get(stage).schema().indexesOf(taken.names()))
                .mapToObj(batch::column)
                .toList();
        if (!needed.stream().allMatch(Column::isOnHost)) {
            return Optional.empty();
        }
        BatchBuilder copy =
                new BatchBuilder(Allocator.HEAP, plan.stages().get(stage).last().label(), taken.types(), rows);
        IntStream.range(0, needed.size()).forEach(column -> copy.column(column).copy(needed.get(column), 0, rows, 0));
        copy.endRows(rows, 0);
        return Optional.of(copy.build().good());
    }

    /** There is none if the sampled rows are the step's own. */
    Optional<Recomputation> recomputation() {
        // A plan starts with a source, whose device is the CPU.
        return Optional.ofNullable(fusion)
                .map(steps -> new Recomputation(
                        steps, columns, plan.stages().getFirst().device()));
    }
}
