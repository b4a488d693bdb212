package dev.millrace.cluster;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.error.Messages;
import dev.millrace.scheduler.Host;
import java.util.List;
import java.util.Objects;

/** What the store holds. Each record goes when the lease of the process that wrote it does. */
final class Records {
    static final String WORKERS = "workers/";
    static final String PARTS = "parts/";
    static final String RUNS = "runs/";

    /** Steps travel as their own records, so all processes need the same ones. */
    static final String VERSION = Objects.requireNonNullElse(
            requireNonNull(Records.class.getPackage()).getImplementationVersion(), "");

    private Records() {}

    /**
     * A worker, under {@code workers/NAME}.
     *
     * @param lease new each time that it joins, so that it never gets the work of an earlier self
     */
    record Enrolment(String lease, Host host, String address, String version, boolean isLeaving) {
        boolean isAvailable() {
            return !isLeaving && (version.equals(VERSION) || version.isEmpty() || VERSION.isEmpty());
        }

        String describe() {
            String standing = isLeaving ? ", leaving" : ", unusable as its version is " + version;
            return host.name() + " at " + host.machine() + (isAvailable() ? "" : standing) + "\n" + host.describe();
        }
    }

    /** A part of a run, under {@code parts/LEASE/EPOCH}. A worker runs it for just as long as this lasts. */
    record Assignment(String pipeline, String client) {}

    /** A placement of a run, under {@code runs/EPOCH}. Its checkpoint is zero until one is complete. */
    record Placed(String pipeline, List<String> workers, long checkpoint) {
        String describe() {
            return Messages.quote(pipeline) + " runs on " + (workers.isEmpty() ? "no worker" : Messages.list(workers))
                    + (checkpoint == 0 ? "" : "; its last checkpoint is " + checkpoint) + "\n";
        }
    }
}
