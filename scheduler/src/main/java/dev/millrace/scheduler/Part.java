package dev.millrace.scheduler;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.device.Device;
import dev.millrace.engine.graph.DeviceName;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.Vertex;
import dev.millrace.engine.plan.Plan;
import dev.millrace.engine.plan.Settings;
import dev.millrace.engine.plan.Stage;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The steps that one host runs, with the ends of their links.
 *
 * @param reasons why each vertex is on this host
 * @param sources for each link that enters, the names of the sources whose rows it carries
 */
public record Part(String host, Graph graph, List<String> reasons, Map<String, Set<String>> sources) {
    /** The run's settings as they apply on this host, where a wish for a worker has no more to say. */
    public Settings settings(Settings run) {
        DeviceName wish = run.device();
        DeviceName here =
                wish != null && (wish.worker().isEmpty() || wish.worker().equals(host))
                        ? wish.onItsWorker().orElse(null)
                        : null;
        return new Settings(run.lanes(), run.memoryBytes(), run.batchRows(), run.latency(), here);
    }

    /** Places the steps on the host's own devices. Each stage's reason starts with why it is on the host. */
    public Plan plan(Settings settings, List<Device> devices) {
        IdentityHashMap<Vertex, String> why = new IdentityHashMap<>();
        graph.vertices().forEach(vertex -> why.put(vertex, reasons.get(why.size())));
        Plan plan = Planner.plan(graph, settings, devices);
        List<Stage> stages = plan.stages().stream()
                .map(stage -> new Stage(
                        stage.steps(),
                        stage.inputs(),
                        stage.schema(),
                        stage.chain(),
                        stage.device(),
                        stage.lanes(),
                        Placement.join(requireNonNull(why.get(stage.steps().getFirst())), stage.reason()),
                        stage.copies()))
                .toList();
        return new Plan(plan.name(), stages, plan.flows(), plan.rejects(), settings, plan.notices());
    }
}
