package dev.millrace.perf;

/** Goes over a case's input a number of times. */
public interface Job {
    /** Gives the {@link System#nanoTime} from which it should be timed: that of its first row, or else of the call. */
    long run(int passes) throws Exception;
}
