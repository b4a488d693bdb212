package dev.millrace.engine.device;

import dev.millrace.engine.ir.Program;
import java.util.List;

/** Lanes of one type, and the compiler for them. */
public interface Device extends AutoCloseable {
    /** The type in a device's name, such as {@code cpu}. */
    String type();

    List<Lane> lanes();

    /** Plans a kernel. It takes no memory from a run until it is opened. */
    Kernel compile(Program program);

    /** What holds this device back, and the remedy. */
    List<String> notices();

    @Override
    void close();
}
