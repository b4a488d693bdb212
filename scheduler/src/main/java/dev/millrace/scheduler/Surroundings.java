package dev.millrace.scheduler;

import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.plan.Stage;
import java.util.BitSet;
import java.util.List;

/** What the stages around each one mean for the way it must run. */
final class Surroundings {
    private final List<Stage> stages;
    private final int[] readers;
    private final double[] rowsPerSecond;
    private final BitSet beforeEarlyEnd = new BitSet();
    private final BitSet afterDropping = new BitSet();
    private final BitSet spilling = new BitSet();

    Surroundings(List<Stage> stages) {
        this.stages = stages;
        readers = new int[stages.size()];
        rowsPerSecond = stages.stream()
                .mapToDouble(stage ->
                        stage.step() instanceof OperatorStep step ? step.rowsPerSecond() : Double.POSITIVE_INFINITY)
                .toArray();
        for (int i = stages.size() - 1; i >= 0; i--) {
            for (Stage.Edge edge : stages.get(i).inputs()) {
                readers[edge.from()]++;
                if (!has(i, OperatorStep.Trait.DROPS_STALE_ROWS)) {
                    rowsPerSecond[edge.from()] = Math.min(rowsPerSecond[edge.from()], rowsPerSecond[i]);
                }
                if (beforeEarlyEnd.get(i) || has(i, OperatorStep.Trait.ENDS_EARLY)) {
                    beforeEarlyEnd.set(edge.from());
                }
            }
        }
        for (int i = 0; i < stages.size(); i++) {
            afterDropping.set(
                    i,
                    stages.get(i).inputs().stream()
                            .anyMatch(edge -> afterDropping.get(edge.from())
                                    || has(edge.from(), OperatorStep.Trait.DROPS_STALE_ROWS)));
            spilling.set(i, has(i, OperatorStep.Trait.ALIGNS_INPUTS) && inputsAreLinked(i));
        }
    }

    boolean has(int stage, OperatorStep.Trait trait) {
        return stages.get(stage).last().has(trait);
    }

    int readers(int stage) {
        return readers[stage];
    }

    /** The slowest pace that this stage or any below it sets. */
    double rowsPerSecond(int stage) {
        return rowsPerSecond[stage];
    }

    boolean isBeforeEarlyEnd(int stage) {
        return beforeEarlyEnd.get(stage);
    }

    boolean isAfterDropping(int stage) {
        return afterDropping.get(stage);
    }

    boolean spills(int stage) {
        return spilling.get(stage);
    }

    /** Whether two inputs are joined by some other path, along which holding one back could starve the other. */
    private boolean inputsAreLinked(int stage) {
        Partition linked = new Partition(stages.size());
        for (int i = 0; i < stages.size(); i++) {
            for (Stage.Edge edge :
                    i == stage ? List.<Stage.Edge>of() : stages.get(i).inputs()) {
                linked.join(i, edge.from());
            }
        }
        List<Stage.Edge> inputs = stages.get(stage).inputs();
        return inputs.stream().map(edge -> linked.root(edge.from())).distinct().count() < inputs.size();
    }
}
