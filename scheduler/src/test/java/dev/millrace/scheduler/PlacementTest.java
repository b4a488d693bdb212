package dev.millrace.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.Unit;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.DeviceName;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.plan.Plan;
import dev.millrace.engine.plan.Settings;
import dev.millrace.engine.plan.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

final class PlacementTest {
    private static final String HEAVY = "tanh(exp(sin(tanh(exp(sin(x))))))";

    private final Device cpu = new Simulated.Host("cpu", 2, Long.MAX_VALUE);
    private final Sketch sketch = new Sketch("f32[512]");
    private final Map<String, Rates> rates = new HashMap<>(Map.of(
            "cpu",
            Simulated.rates(0.1, 1000, 0),
            "gpu:0",
            Simulated.rates(0.001, 20_000, 0.1),
            "gpu:1",
            Simulated.rates(0.001, 20_000, 0.1)));
    private Simulated.Card card = new Simulated.Card(2, 1 << 30);

    private Rates ratesOf(Device device, Unit unit) {
        return Optional.ofNullable(rates.getOrDefault(unit.name(), rates.get(device.type())))
                .orElseThrow(() -> new RunException("no rates"));
    }

    private Plan plan(Graph graph, @Nullable String wish) {
        Settings settings = new Settings(
                2, 1L << 32, Integer.MAX_VALUE, Duration.ZERO, wish == null ? null : DeviceName.parse(wish));
        return Planner.plan(graph, settings, List.of(card, cpu), this::ratesOf);
    }

    private String placeOfOneMap(String expression, @Nullable String wish) {
        sketch.write("write", sketch.map("work", 0, expression));
        Stage stage = plan(sketch.graph(), wish).stages().get(1);
        return Site.of(stage) + " as " + stage.reason();
    }

    @Test
    void heavyWorkIsSpreadOverTheAccelerators() {
        assertThat(placeOfOneMap(HEAVY, null)).startsWith("gpu:* as by measured rates");
    }

    @Test
    void lightWorkStaysOnTheCpuAndStartsNoDriver() {
        assertThat(placeOfOneMap("x + 1", null)).startsWith("cpu:* as the work is too light");
        assertThat(card.started).isFalse();
    }

    @Test
    void aSlowLinkKeepsHeavyWorkOnTheCpu() {
        rates.replaceAll((name, rate) -> name.equals("cpu") ? rate : Simulated.rates(0.001, 0, 10));
        assertThat(placeOfOneMap(HEAVY, null)).startsWith("cpu:* as by measured rates");
    }

    @Test
    void aDeviceThatCannotBeMeasuredIsPassedOver() {
        rates.remove("gpu:0");
        assertThat(placeOfOneMap(HEAVY, null)).startsWith("gpu:1");
    }

    @Test
    void aPartialNameLeavesTheUnitToCost() {
        rates.put("gpu:0", Simulated.rates(1, 20_000, 0.1));
        assertThat(placeOfOneMap("x + 1", "gpu")).startsWith("gpu:1 as --device wishes for gpu; by measured rates");
    }

    @Test
    void aWishYieldsToMemoryButADemandIsRefused() {
        card = new Simulated.Card(1, 1000);
        assertThat(placeOfOneMap("x + 1", "gpu:0")).startsWith("cpu:*").contains("too much for its memory");
        sketch.change(1, vertex -> vertex.on(DeviceName.parse("gpu")));
        assertThatThrownBy(() -> plan(sketch.graph(), null)).hasMessageContainingAll("'work'", "gpu:0", "memory");
    }

    @Test
    void batchesShrinkToFitTheDevice() {
        card = new Simulated.Card(1, 1 << 20);
        sketch.write("write", sketch.map("work", 0, "x + 1"));
        assertThat(plan(sketch.graph(), "gpu:0").flows().get(1).batchRows()).isBetween(1, 64);
    }

    @Test
    void colocatedStepsMoveTogetherAndJavaHoldsThemBack() {
        sketch.write("one", sketch.map("heavy", 0, HEAVY));
        int light = sketch.map("light", 0, "x + 1");
        int two = sketch.write("two", light);
        sketch.change(light, vertex -> vertex.with("heavy"));
        List<Stage> stages = plan(sketch.graph(), null).stages();
        assertThat(Site.of(stages.get(3))).isEqualTo(Site.of(stages.get(1))).matches(Site::isOffloaded);

        sketch.change(two, vertex -> vertex.with("light"));
        assertThat(plan(sketch.graph(), "gpu:0").stages()).noneMatch(Stage::isOffloaded);

        sketch.change(1, vertex -> vertex.on(DeviceName.parse("gpu:0")));
        assertThatThrownBy(() -> plan(sketch.graph(), null))
                .hasMessageContainingAll("'two'", "only on the CPU", "'heavy'", "demands gpu:0");
    }

    @Test
    void aStepInJavaCannotDemandAnAccelerator() {
        sketch.change(sketch.write("write", 0), vertex -> vertex.on(DeviceName.parse("gpu")));
        assertThatThrownBy(() -> plan(sketch.graph(), null))
                .hasMessageContainingAll("'write'", "expressions", "cpu:0, cpu:1, gpu:0, gpu:1");
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("graphs", 25));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theChosenPlanIsWithinATenthOfTheBest(int seed) {
        Random random = new Random(seed);
        rates.replaceAll((name, rate) -> name.equals("cpu")
                ? rate
                : Simulated.rates(
                        Math.pow(10, random.nextDouble(-2.5, -0.5)),
                        random.nextDouble(1e5),
                        Math.pow(10, random.nextDouble(-2, 0))));
        Graph graph = randomGraph(random);
        Hardware hardware = new Hardware(List.of(cpu, card));
        Liveness live = new Liveness(graph);
        List<Task> tasks = Planner.tasks(graph, live, Chains.group(graph, live, new Demands(graph, hardware)));
        Load load = new Load(tasks, this::ratesOf, Integer.MAX_VALUE);
        List<Site> chosen = plan(graph, null).stages().stream()
                .map(stage -> stage.chain() == null ? hardware.cpu() : Site.of(stage))
                .toList();
        assertThat(load.slowestNs(chosen))
                .isLessThanOrEqualTo(1.1
                        * everyPlacement(tasks, hardware)
                                .mapToDouble(load::slowestNs)
                                .min()
                                .orElseThrow());
    }

    /** Each map has two readers or a sink, so none fuse. */
    private Graph randomGraph(Random random) {
        List<String> forms = List.of(
                "x + 1", HEAVY, "tanh(x)", "x[::2] * 2", "concat([x, exp(x)])", "power_spectrum(x)", "cumsum(x) * x");
        List<Integer> maps = new ArrayList<>(List.of(sketch.map("first", 0, HEAVY)));
        for (int left = random.nextInt(2, 6); left > 0; left--) {
            maps.add(sketch.map(
                    "map" + left, maps.get(random.nextInt(maps.size())), forms.get(random.nextInt(forms.size()))));
        }
        List<List<Integer>> readers = sketch.graph().readers();
        maps.stream().filter(map -> readers.get(map).size() < 2).forEach(map -> sketch.write("write" + map, map));
        return sketch.graph();
    }

    private static Stream<List<Site>> everyPlacement(List<Task> tasks, Hardware hardware) {
        if (tasks.isEmpty()) {
            return Stream.of(List.of());
        }
        List<Site> options = tasks.getLast().fusion() == null ? List.of(hardware.cpu()) : hardware.allSites();
        return everyPlacement(tasks.subList(0, tasks.size() - 1), hardware)
                .flatMap(start -> options.stream()
                        .map(site ->
                                Stream.concat(start.stream(), Stream.of(site)).toList()));
    }
}
