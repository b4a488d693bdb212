package dev.millrace.cli;

/** Runs the launcher's small pipeline in the usual ways, so that one JVM can record the classes of them all. */
final class WarmUp {
    private WarmUp() {}

    /** Takes the pipeline file, and a directory for its output. */
    public static void main(String[] arguments) {
        String file = arguments[0];
        String out = "--set=out=" + arguments[1];
        // A command's options stay the defaults of the later ones, so each adds to the one before.
        Main.execute("run", file, out);
        Main.execute("run", file, out, "--state", arguments[1] + "/local");
        Main.execute("run", file, out, "--state", arguments[1] + "/cluster", "--workers", "1");
        // What has run is worth recording, even where this machine allows no cluster.
        Interruption.exit(0);
    }
}
