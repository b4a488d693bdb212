package dev.millrace.engine.device;

import dev.millrace.engine.ir.Program;
import java.util.List;

/** Lanes of one type, and the compiler for them. */
public interface Device extends AutoCloseable {
    /** The type in a device's name, such as {@code cpu}. */
    String type();

    List<Lane> lanes();

    /** What the index in a name such as {@code cpu:1} picks from. This may start a driver, so it is asked only at need. */
    default List<Unit> units() {
        return lanes().stream()
                .map(lane -> new Unit(lane.toString(), type(), List.of(lane), Long.MAX_VALUE))
                .toList();
    }

    /** Why some or all of the hardware cannot be used, in a line each. This too may start a driver. */
    default List<String> problems() {
        return List.of();
    }

    /** Plans a kernel. It takes no memory from a run until it is opened. */
    Kernel compile(Program program);

    /** Only the CPU, where steps with state run, has to provide this. */
    default Update.Compiled compile(Update update) {
        throw new UnsupportedOperationException(type() + " does not update state in place");
    }

    /** What holds this device back, and the remedy. */
    List<String> notices();

    @Override
    void close();
}
