package dev.millrace.scheduler;

import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.DeviceName;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.graph.TransformStep;
import dev.millrace.engine.graph.Vertex;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses the lanes for each stage, and words the reason. */
final class Placement {
    record Choice(Device device, List<Lane> lanes, String reason) {}

    private final List<Device> devices;
    private final Device cpu;
    private final @Nullable DeviceName wish;
    private int nextLane;

    Placement(List<Device> devices, @Nullable DeviceName wish) {
        this.devices = devices;
        this.wish = wish;
        cpu = find(DeviceName.parse("cpu"))
                .orElseThrow(() -> new PipelineException("there are no CPU lanes; put millrace-cpu on the class path"))
                .device();
    }

    Choice choose(Vertex vertex) {
        DeviceName demand = vertex.device();
        Choice allowed = demand == null
                ? Optional.ofNullable(wish)
                        .flatMap(this::find)
                        .map(met -> new Choice(met.device(), met.lanes(), "--device wishes for " + wish))
                        .orElse(new Choice(cpu, cpu.lanes(), ""))
                : find(demand)
                        .orElseThrow(() -> vertex.label()
                                .mistake("it demands the device " + demand + ", but the devices are " + available()));
        String cause = allowed.reason().isEmpty() ? "" : allowed.reason() + "; ";
        return switch (vertex.step()) {
            case SourceStep _, SinkStep _ ->
                new Choice(cpu, List.of(), "it may block on input or output, which a lane never does");
            case OperatorStep _
            when vertex.has(OperatorStep.Trait.SPLITS_BY_KEY) ->
                new Choice(allowed.device(), allowed.lanes(), cause + "its state is split by key group; order is kept");
            case OperatorStep _ ->
                new Choice(
                        allowed.device(),
                        List.of(allowed.lanes().get(nextLane++ % allowed.lanes().size())),
                        cause + "it holds state, so it has one lane");
            case RowStep _, TransformStep _ ->
                new Choice(
                        allowed.device(),
                        allowed.lanes(),
                        cause + "it holds no state, so any of its lanes can take a batch; order is kept");
        };
    }

    List<String> notices() {
        List<String> notices = new ArrayList<>();
        devices.forEach(device -> notices.addAll(device.notices()));
        if (wish != null && find(wish).isEmpty()) {
            notices.add("the wish for " + wish + " cannot be met, so steps stay on the CPU; the devices are "
                    + available());
        }
        return notices;
    }

    private Optional<Choice> find(DeviceName name) {
        return devices.stream()
                .filter(device -> name.worker().isEmpty()
                        && device.type().equals(name.type())
                        && name.lane().orElse(0) < device.lanes().size())
                .findFirst()
                .map(device -> new Choice(
                        device,
                        name.lane().isPresent()
                                ? List.of(device.lanes().get(name.lane().getAsInt()))
                                : device.lanes(),
                        "it demands " + name));
    }

    private String available() {
        return Messages.list(
                devices.stream().flatMap(device -> device.lanes().stream()).toList());
    }
}
