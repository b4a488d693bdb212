package dev.millrace.scheduler;

import dev.millrace.engine.device.Accelerator;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.device.RemoteKernel;
import dev.millrace.engine.device.Session;
import dev.millrace.engine.device.Unit;
import dev.millrace.engine.ir.Program;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.scheduler.Schedulers;

/** Devices that exist only to be planned for. */
final class Simulated {
    private Simulated() {}

    static Rates rates(double workNs, double batchNs, double copyNs) {
        return new Rates(
                Stream.of(Cost.Kind.values())
                        .collect(Collectors.toMap(
                                kind -> kind, kind -> kind == Cost.Kind.TRANSCENDENTAL ? 8 * workNs : workNs)),
                batchNs,
                copyNs,
                copyNs);
    }

    static class Host implements Device {
        private final String type;
        private final List<Unit> units;

        Host(String type, int count, long memoryBytes) {
            this.type = type;
            units = IntStream.range(0, count)
                    .mapToObj(index -> type + ":" + index)
                    .map(name -> new Unit(name, name, List.of(new Lane(name, Schedulers.immediate())), memoryBytes))
                    .toList();
        }

        @Override
        public String type() {
            return type;
        }

        @Override
        public List<Unit> units() {
            return units;
        }

        @Override
        public List<Lane> lanes() {
            return units.stream().map(unit -> unit.lanes().getFirst()).toList();
        }

        /** Any kernel will do, as none is run. */
        @Override
        public RemoteKernel compile(Program program) {
            return new Card(0, 0).compile(program);
        }

        @Override
        public List<String> notices() {
            return List.of();
        }

        @Override
        public void close() {}
    }

    static final class Card implements Accelerator {
        private final Host parts;
        boolean started;

        Card(int count, long memoryBytes) {
            parts = new Host("gpu", count, memoryBytes);
        }

        @Override
        public String type() {
            return parts.type();
        }

        @Override
        public List<Unit> units() {
            started = true;
            return parts.units();
        }

        @Override
        public List<Lane> lanes() {
            return parts.lanes();
        }

        @Override
        public Code generate(Program program) {
            return new Code() {
                @Override
                public String listing() {
                    return program.nodes().toString();
                }

                @Override
                public long memoryBytes(int lanes, int batchRows) {
                    return 0;
                }
            };
        }

        @Override
        public Session open() {
            throw new UnsupportedOperationException();
        }

        @Override
        public List<String> notices() {
            return parts.notices();
        }

        @Override
        public void close() {}
    }
}
