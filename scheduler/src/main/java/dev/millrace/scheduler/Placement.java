package dev.millrace.scheduler;

import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.device.Unit;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.graph.DeviceName;
import dev.millrace.engine.graph.LinkStep;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.graph.Vertex;
import dev.millrace.engine.plan.Copies;
import dev.millrace.engine.plan.Settings;
import dev.millrace.engine.plan.Stage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses a site for each stage, by constraints first and then by cost, and words the reason. */
final class Placement {
    /** With fewer operations for a row in every chain, no copy pays, and no other device is even started. */
    private static final long LIGHT_OPERATIONS = 1000;

    /** The CPU does this many in about the time that it takes to start another device. */
    private static final double SHORT_RUN_OPERATIONS = 5e9;

    /** The sites left open to some stages, and why just those. */
    private record Options(List<Site> sites, String reason) {}

    private final List<Task> tasks;
    private final Hardware hardware;
    private final Site cpu;
    private final @Nullable DeviceName wish;
    private final BiFunction<Device, Unit, Rates> rates;
    private final Load load;
    private final List<Site> sites;
    private final String[] reasons;
    private final String whyNotElsewhere;

    /** Each group holds the positions of a task's vertices. */
    Placement(
            List<Task> tasks,
            List<List<Integer>> groups,
            Demands demands,
            Hardware hardware,
            Settings settings,
            BiFunction<Device, Unit, Rates> rates) {
        this.tasks = tasks;
        this.hardware = hardware;
        this.rates = rates;
        cpu = hardware.cpu();
        wish = settings.device();
        load = new Load(tasks, rates, settings.batchRows());
        sites = new ArrayList<>(Collections.nCopies(tasks.size(), cpu));
        reasons = new String[tasks.size()];
        whyNotElsewhere = whyNotElsewhere(tasks, load);
        List<Search.Choice> open = new ArrayList<>();
        for (List<Integer> stages : together(groups, demands)) {
            Optional<Demands.Demand> demand =
                    demands.of(groups.get(stages.getFirst()).getFirst());
            Options options = narrowed(stages, options(stages, demand));
            for (int stage : stages) {
                sites.set(stage, options.sites().getFirst());
                reasons[stage] =
                        join(demand.map(met -> demanded(stage, met)).orElse(colocation(stage)), options.reason());
            }
            if (options.sites().size() > 1) {
                open.add(new Search.Choice(stages, options.sites()));
            }
        }
        if (!open.isEmpty()) {
            Collections.copy(sites, Search.best(sites, open, load::score));
            open.forEach(this::justify);
        }
    }

    /** Empty if another device may be worth its start and its copies. */
    private static String whyNotElsewhere(List<Task> tasks, Load load) {
        if (tasks.stream().allMatch(task -> task.cost().operations() < LIGHT_OPERATIONS)) {
            return "the work is too light to pay for a copy to another device";
        }
        return load.operationsBound() < SHORT_RUN_OPERATIONS
                ? "the input is too small to pay for starting another device"
                : "";
    }

    /** The sets of stages that colocation binds. */
    private static Collection<List<Integer>> together(List<List<Integer>> groups, Demands demands) {
        Partition bound = new Partition(groups.size());
        Map<Integer, Integer> stageOfClass = new HashMap<>();
        for (int stage = 0; stage < groups.size(); stage++) {
            for (int vertex : groups.get(stage)) {
                bound.join(stage, Objects.requireNonNullElse(stageOfClass.put(demands.classOf(vertex), stage), stage));
            }
        }
        return IntStream.range(0, groups.size())
                .boxed()
                .collect(Collectors.groupingBy(bound::root, LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    /** State lies in the memory of one accelerator. */
    private Options narrowed(List<Integer> stages, Options options) {
        return stages.stream().allMatch(stage -> tasks.get(stage).computation().isEmpty())
                ? options
                : new Options(
                        options.sites().stream()
                                .map(site -> site.isOffloaded() ? site.firstUnit() : site)
                                .distinct()
                                .toList(),
                        options.reason());
    }

    private Options options(List<Integer> stages, Optional<Demands.Demand> demand) {
        if (demand.isPresent() && demand.get().cause().device() != null) {
            return new Options(hardware.sites(demand.get().device()), "");
        }
        if (wish != null) {
            return wished(wish, stages, demand.isPresent());
        }
        if (demand.isPresent()) {
            return new Options(List.of(cpu), "");
        }
        if (!whyNotElsewhere.isEmpty()) {
            return new Options(List.of(cpu), whyNotElsewhere);
        }
        List<Site> possible = hardware.allSites().stream()
                .filter(site -> fits(stages, site) && isMeasurable(site))
                .toList();
        return new Options(possible, possible.size() == 1 ? "no other device can take it" : "");
    }

    private Options wished(DeviceName name, List<Integer> stages, boolean cpuOnly) {
        String wishing = "--device wishes for " + name;
        List<Site> wished = hardware.sites(name);
        if (wished.isEmpty()) {
            return new Options(List.of(cpu), wishing + ", but there is no such device");
        }
        List<Site> possible = wished.stream()
                .filter(site -> cpuOnly ? site.device().equals(cpu.device()) : fits(stages, site))
                .toList();
        String obstacle = cpuOnly
                ? "only expressions and imported models can go there"
                : "even one row is too much for its memory";
        return possible.isEmpty()
                ? new Options(List.of(cpu), wishing + ", but " + obstacle)
                : new Options(possible, wishing);
    }

    /** A device that nobody asked for, and that is too full or too ill to be measured, must not fail the pipeline. */
    private boolean isMeasurable(Site site) {
        try {
            return site.equals(cpu)
                    || site.units().stream()
                            .map(unit -> rates.apply(site.device(), unit))
                            .allMatch(Objects::nonNull);
        } catch (RunException _) {
            return false;
        }
    }

    private boolean fits(List<Integer> stages, Site site) {
        long needed = !site.isOffloaded()
                ? 0
                : stages.stream()
                        .flatMap(stage -> tasks.get(stage).kernelFor(site.device()).stream())
                        .mapToLong(MemoryPlan::leastDeviceBytes)
                        .sum();
        return site.units().stream().allMatch(unit -> needed <= unit.memoryBytes());
    }

    private String demanded(int stage, Demands.Demand demand) {
        Vertex own = tasks.get(stage).steps().getLast();
        if (demand.device().equals(own.device())) {
            return "it demands " + demand.device();
        }
        if (demand.cause().label().equals(own.label())
                || (!tasks.get(stage).isPortable() && demand.cause().device() == null)) {
            return own.device() == null
                    ? colocation(stage)
                    : "this part of the step is Java code, which cannot follow it to " + own.device();
        }
        return "it is colocated with " + demand.cause().label() + ", which " + demand.why();
    }

    private String colocation(int stage) {
        return tasks.get(stage).steps().stream()
                .flatMap(vertex -> Stream.ofNullable(vertex.colocatedWith()))
                .findFirst()
                .map(other -> "it is colocated with step " + Messages.quote(other))
                .orElse("");
    }

    private void justify(Search.Choice choice) {
        Site chosen = sites.get(choice.stages().getFirst());
        Site runnerUp = choice.sites().stream()
                .filter(site -> !site.equals(chosen))
                .min(Comparator.comparingDouble(site -> load.score(Search.moved(sites, List.of(choice), site))))
                .orElseThrow();
        String figures = String.format(
                Locale.ROOT,
                "by measured rates the slowest stage takes %,.1f ns a source row with it here, and %,.1f with it on %s",
                load.slowestNs(sites),
                load.slowestNs(Search.moved(sites, List.of(choice), runnerUp)),
                runnerUp);
        choice.stages().forEach(stage -> reasons[stage] = join(reasons[stage], figures));
    }

    static String join(String first, String second) {
        return first.isEmpty() || second.isEmpty() ? first + second : first + "; " + second;
    }

    List<Stage> stages() {
        List<Copies> copies = Residency.plan(tasks, sites);
        List<Stage> stages = new ArrayList<>();
        int nextLane = 0;
        for (Task task : tasks) {
            int i = stages.size();
            List<Lane> lanes = sites.get(i).lanes();
            String reason = join(reasons[i], "it holds no state, so any of its lanes can take a batch; order is kept");
            if (task.step() instanceof SourceStep || task.step() instanceof SinkStep) {
                lanes = List.of();
                reason = "it may block on input or output, which a lane never does";
            } else if (task.step() instanceof LinkStep) {
                lanes = List.of();
                reason = "";
            } else if (task.steps().getLast().has(OperatorStep.Trait.SPLITS_BY_KEY)) {
                reason = join(reasons[i], "its state is split by key group; order is kept");
            } else if (task.step() instanceof OperatorStep) {
                lanes = List.of(lanes.get(nextLane++ % lanes.size()));
                reason = join(
                        reasons[i],
                        "it holds state, so it has one lane"
                                + (sites.get(i).isOffloaded() ? "; the state stays on the device" : ""));
            }
            Device device = sites.get(i).device();
            stages.add(new Stage(
                    task.steps(),
                    task.inputs(),
                    task.schema(),
                    task.compileFor(device).orElse(null),
                    device,
                    lanes,
                    reason,
                    copies.get(i)));
        }
        return stages;
    }

    List<String> notices() {
        List<String> notices = new ArrayList<>(hardware.notices());
        if (wish != null && hardware.sites(wish).isEmpty()) {
            notices.add("the wish for " + wish + " cannot be met, so steps stay on the CPU; " + hardware.available());
        }
        return notices;
    }
}
