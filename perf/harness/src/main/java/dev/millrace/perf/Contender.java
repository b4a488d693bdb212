package dev.millrace.perf;

import java.util.Map;
import java.util.concurrent.Callable;

/** One system's ways to do the cases. A module under {@code perf} provides one through the service loader. */
public interface Contender {
    /** The configurations worth trying for a case, by name. The fastest in a short trial is the one measured.
     * There are none for a system or a case that is another's. */
    Map<String, Callable<Workload>> configurations(String system, String benchmark);
}
