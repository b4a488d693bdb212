package dev.millrace.perf;

/** A case, set up for one system. */
public interface Workload {
    /** Does the case's work this many times over, and gives the amount done in the case's unit. */
    long run(int passes) throws Exception;

    /** Throws unless the last run gave the case's reference result. */
    void verify();

    default void close() throws Exception {}
}
