package dev.millrace.lanes.tracing;

import dev.millrace.engine.device.Accelerator;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.device.Session;
import dev.millrace.engine.device.Unit;
import dev.millrace.engine.device.WorkQueue;
import dev.millrace.engine.ir.Program;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Another accelerator under a new name, with its queues traced. */
final class TracingDevice implements Accelerator {
    private final Accelerator inner;
    private final Map<Lane, Lane> renamed = new ConcurrentHashMap<>();
    private final Map<Lane, Lane> original = new ConcurrentHashMap<>();

    TracingDevice(Accelerator inner) {
        this.inner = inner;
    }

    private String rename(String name) {
        return name.replace(inner.type(), type());
    }

    private Lane rename(Lane lane) {
        Lane own = renamed.computeIfAbsent(lane, _ -> new Lane(rename(lane.toString()), lane.scheduler()));
        original.put(own, lane);
        return own;
    }

    @Override
    public String type() {
        return "trace";
    }

    @Override
    public List<Unit> units() {
        return inner.units().stream()
                .map(unit -> new Unit(
                        rename(unit.name()),
                        unit.model(),
                        unit.lanes().stream().map(this::rename).toList(),
                        unit.memoryBytes()))
                .toList();
    }

    @Override
    public List<Lane> lanes() {
        return inner.lanes().stream().map(this::rename).toList();
    }

    @Override
    public Code generate(Program program) {
        return inner.generate(program);
    }

    @Override
    public Session open() {
        Session session = inner.open();
        return new Session() {
            @Override
            public WorkQueue queue(Lane lane) {
                return new TracingQueue(session.queue(original.get(lane)));
            }

            @Override
            public void close() {
                session.close();
            }
        };
    }

    @Override
    public List<String> notices() {
        return inner.notices();
    }

    @Override
    public void close() {
        inner.close();
    }
}
