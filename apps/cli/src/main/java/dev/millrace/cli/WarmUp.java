package dev.millrace.cli;

/** Runs the launcher's small pipelines in the usual ways, so that one JVM can record the classes of them all. */
final class WarmUp {
    private WarmUp() {}

    /** Takes a Java program, a pipeline file, and a directory for its output. */
    public static void main(String[] arguments) {
        String file = arguments[1];
        String folder = arguments[2];
        String out = "--set=out=" + folder;
        // A command's options stay the defaults of the later ones, so each adds to the one before.
        Main.execute("run", arguments[0]);
        Main.execute("run", file, out);
        Main.execute("run", file, out, "--state", folder + "/local");
        Main.execute("run", file, out, "--state", folder + "/cluster", "--workers", "1");
        // What has run is worth recording, even where this machine allows no cluster.
        Interruption.exit(0);
    }
}
