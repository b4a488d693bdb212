package dev.millrace.perf;

import java.util.function.IntConsumer;

/** A workload whose job may take a while to deploy. */
final class JobWorkload implements Workload {
    private final Job job;
    private final long rowsPerPass;
    private final Runnable reset;
    private final IntConsumer check;
    private final AutoCloseable resources;
    private int passes;
    private long startUpNs;

    JobWorkload(Job job, long rowsPerPass, Runnable reset, IntConsumer check, AutoCloseable resources) {
        this.job = job;
        this.rowsPerPass = rowsPerPass;
        this.reset = reset;
        this.check = check;
        this.resources = resources;
    }

    @Override
    public long run(int count) throws Exception {
        passes = count;
        long calledNs = System.nanoTime();
        reset.run();
        startUpNs = job.run(count) - calledNs;
        return count * rowsPerPass;
    }

    @Override
    public long startUpNs() {
        return startUpNs;
    }

    @Override
    public void verify() {
        check.accept(passes);
    }

    @Override
    public void close() throws Exception {
        resources.close();
    }
}
