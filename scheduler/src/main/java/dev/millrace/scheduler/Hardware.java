package dev.millrace.scheduler;

import dev.millrace.engine.data.Units;
import dev.millrace.engine.device.Accelerator;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.Unit;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.DeviceName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An engine's devices, by name. Only those that a name asks for are started. */
public final class Hardware {
    static final DeviceName CPU = DeviceName.parse("cpu");

    private final List<Device> devices;

    public Hardware(List<Device> devices) {
        this.devices = devices.stream()
                .sorted(Comparator.comparing((Device device) -> !device.type().equals(CPU.type()))
                        .thenComparing(Device::type))
                .toList();
    }

    Site cpu() {
        return sites(CPU).stream()
                .findFirst()
                .orElseThrow(() -> new PipelineException("there are no CPU lanes; put millrace-cpu on the class path"));
    }

    /** The ways to meet a name. A type alone leaves open which of an accelerator's units to use, or whether all. */
    List<Site> sites(DeviceName name) {
        List<Site> sites = new ArrayList<>();
        for (Device device : devices) {
            if (name.worker().isEmpty() && device.type().equals(name.type())) {
                List<Unit> units = device.units();
                if (name.lane().isEmpty() && !units.isEmpty()) {
                    sites.add(new Site(device, units));
                }
                boolean anyOne = name.index().isEmpty() && device instanceof Accelerator && units.size() > 1;
                units.stream()
                        .filter(unit -> anyOne
                                || unit.name()
                                        .equals(name.type() + ":" + name.lane().orElse(-1)))
                        .forEach(unit -> sites.add(new Site(device, List.of(unit))));
            }
        }
        return sites;
    }

    /** The CPU comes first. */
    List<Site> allSites() {
        return devices.stream()
                .flatMap(device -> sites(DeviceName.parse(device.type())).stream())
                .toList();
    }

    List<String> notices() {
        return devices.stream().flatMap(device -> device.notices().stream()).toList();
    }

    List<String> problems() {
        return devices.stream().flatMap(device -> device.problems().stream()).toList();
    }

    /** The names that exist, and why others do not. */
    String available() {
        return "the devices are "
                + Messages.list(devices.stream()
                        .flatMap(device -> device.units().stream())
                        .map(Unit::name)
                        .toList())
                + problems().stream().map(problem -> "; " + problem).collect(Collectors.joining());
    }

    /** Each device with its rates, which are measured if they are not known yet, and why any is unusable. */
    public String describe() {
        StringBuilder text = new StringBuilder();
        for (Device device : devices) {
            device.units().stream()
                    .collect(Collectors.groupingBy(Unit::model, LinkedHashMap::new, Collectors.toList()))
                    .forEach((model, units) -> text.append(
                                    Messages.list(units.stream().map(Unit::name).toList()))
                            .append("  ")
                            .append(model)
                            .append(
                                    device instanceof Accelerator
                                            ? ", "
                                                    + Units.formatSize(
                                                            units.getFirst().memoryBytes()) + " usable"
                                            : "")
                            .append(units.size() > 1 ? "; each does\n" : "\n")
                            .append(Calibration.ratesOf(device, units.getFirst())
                                    .describe()));
        }
        Stream.concat(problems().stream(), notices().stream())
                .forEach(line -> text.append(line).append('\n'));
        return text.toString();
    }
}
