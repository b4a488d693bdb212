package dev.millrace.lanes.tracing;

import dev.millrace.engine.device.Accelerator;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.device.Session;
import dev.millrace.engine.device.Unit;
import dev.millrace.engine.device.WorkQueue;
import dev.millrace.engine.ir.Program;
import java.util.List;

/** Another accelerator under a new name, with its queues traced. */
record TracingDevice(Accelerator inner) implements Accelerator {
    @Override
    public String type() {
        return "trace";
    }

    @Override
    public List<Unit> units() {
        return inner.units().stream()
                .map(unit -> new Unit(
                        unit.name().replace(inner.type(), type()), unit.model(), unit.lanes(), unit.memoryBytes()))
                .toList();
    }

    @Override
    public List<Lane> lanes() {
        return inner.lanes();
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
                return new TracingQueue(session.queue(lane));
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
