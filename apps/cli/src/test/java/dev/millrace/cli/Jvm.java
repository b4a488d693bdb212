package dev.millrace.cli;

import java.util.ArrayList;
import java.util.List;

/** Command lines for a JVM with the tests' class path. */
final class Jvm {
    static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    /** The launcher's, but for its cache. */
    static final List<String> USUAL_FLAGS = List.of(
            NATIVE_ACCESS,
            "--sun-misc-unsafe-memory-access=allow",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
            "--add-opens=java.base/jdk.internal.module=ALL-UNNAMED",
            "-Dmillrace.add-vector-module=true");

    private Jvm() {}

    /** It is short-lived, so it goes without the optimising compiler unless the flags say otherwise. */
    static List<String> command(List<String> flags, Class<?> main, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                System.getProperty("java.home") + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData"));
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(List.of(arguments));
        return command;
    }
}
