package dev.millrace.lanes.cpu;

import static java.util.Objects.requireNonNull;

/**
 * The Vector API's module. A JVM that boots with an incubator module cannot link classes ahead of time, so the launcher
 * boots without it and has it added here, as the JDK adds the module of an agent.
 */
final class VectorModule {
    private static final String NAME = "jdk.incubator.vector";

    private VectorModule() {}

    /** Says whether its classes can be used from now on. */
    static boolean load() {
        if (!Boolean.getBoolean("millrace.add-vector-module")) {
            return requireNonNull(ModuleLayer.boot()).findModule(NAME).isPresent();
        }
        try {
            Class.forName("jdk.internal.module.Modules")
                    .getMethod("loadModule", String.class)
                    .invoke(null, NAME);
            return true;
        } catch (ReflectiveOperationException _) {
            // The device's notice names the flag that does the same.
            return false;
        }
    }
}
