package dev.millrace.scheduler;

import dev.millrace.engine.data.Schema;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Fusion;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.RejectSink;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.Vertex;
import dev.millrace.engine.plan.Chain;
import dev.millrace.engine.plan.Flowing;
import dev.millrace.engine.plan.Plan;
import dev.millrace.engine.plan.Settings;
import dev.millrace.engine.plan.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks a graph as a whole, then prunes, fuses and places it, and fits it to the memory budget. */
public final class Planner {
    private Planner() {}

    public static Plan plan(Graph graph, Settings settings, List<Device> devices) {
        Soundness.check(graph);
        Liveness live = new Liveness(graph);
        Placement placement = new Placement(devices, settings.device());
        List<Stage> stages = new ArrayList<>();
        int[] stageOf = new int[graph.vertices().size()];
        for (List<Integer> group : Chains.group(graph, live)) {
            stageOf[group.getLast()] = stages.size();
            List<Stage.Edge> inputs = graph.vertices().get(group.getFirst()).inputs().stream()
                    .map(input -> new Stage.Edge(stageOf[input], live.taken(group.getFirst(), input)))
                    .toList();
            stages.add(stage(group, inputs, graph, live, placement));
        }
        List<Flowing> flows = new MemoryPlan(
                        stages,
                        settings,
                        Optional.ofNullable(graph.rejects())
                                .map(RejectSink::needsRowOrder)
                                .orElse(true))
                .fit();
        return new Plan(graph.name(), stages, flows, graph.rejects(), settings, placement.notices());
    }

    private static Stage stage(
            List<Integer> group, List<Stage.Edge> inputs, Graph graph, Liveness live, Placement placement) {
        List<Vertex> steps = group.stream().map(graph.vertices()::get).toList();
        Vertex last = steps.getLast();
        Placement.Choice choice = placement.choose(last);
        if (!(last.step() instanceof RowStep)) {
            Schema schema =
                    last.step().schema(inputs.stream().map(Stage.Edge::schema).toList());
            return new Stage(steps, inputs, schema, null, choice.device(), choice.lanes(), choice.reason());
        }
        Schema schema = live.wanted(group.getLast());
        Fusion fusion = Fusion.of(
                inputs.getFirst().schema(), group.stream().map(live::pruned).toList());
        try {
            return new Stage(
                    steps,
                    inputs,
                    schema,
                    Chain.compile(fusion, schema, choice.device()),
                    choice.device(),
                    choice.lanes(),
                    choice.reason());
        } catch (PipelineException problem) {
            throw last.label().mistake(problem);
        }
    }
}
