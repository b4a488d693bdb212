package dev.millrace.perf.sweep;

import dev.millrace.Run;
import dev.millrace.engine.runtime.Summary;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Callable;

/** Times work until it stops getting faster and the JIT compiler is quiet. The best round counts, as noise only ever slows one. */
final class Stopwatch {
    private static final long SETTLED_NS = 250_000_000;
    private static final int SETTLED_ROUNDS = 3;
    private static final long LOOK_MS = 25;
    private static final long VECTORS_DUE_NS = 1_200_000_000;

    private static final CompilationMXBean COMPILER = ManagementFactory.getCompilationMXBean();
    private static final long BUSY_COMPILER_MS = 100;
    private static final long COMPILER_PATIENCE_NS = 3_000_000_000L;

    private Stopwatch() {}

    interface Work {
        void run() throws Exception;
    }

    static double seconds(Work work) throws Exception {
        return best(() -> once(work));
    }

    /** For work in a process of its own, which no earlier round can warm up. */
    static double coldSeconds(Work work) throws Exception {
        double first = once(work);
        return Math.min(first, once(work));
    }

    private static double once(Work work) throws Exception {
        long startNs = System.nanoTime();
        work.run();
        return (System.nanoTime() - startNs) / 1e9;
    }

    /** Times work that gives a checksum, once both sides agree on it. */
    static Trial.Times compare(Callable<Double> millrace, Callable<Double> plain) throws Exception {
        double expected = plain.call();
        return new Trial.Times(
                seconds(() -> Trial.check(millrace.call(), expected, 1e-5)),
                seconds(() -> Trial.check(plain.call(), expected, 0)));
    }

    /** The seconds for each row of an endless run, which it then cancels. */
    static double secondsPerRow(Run run) throws Exception {
        try {
            for (long startNs = System.nanoTime();
                    System.nanoTime() - startNs < VECTORS_DUE_NS && !usesVectors(run); ) {
                Thread.sleep(LOOK_MS);
            }
            return best(() -> {
                Summary before = run.progress();
                Thread.sleep(2 * LOOK_MS);
                Summary after = run.progress();
                return after.elapsed().minus(before.elapsed()).toNanos()
                        / 1e9
                        / (after.rowsWritten() - before.rowsWritten());
            });
        } finally {
            run.cancel();
            run.end().onErrorComplete().block();
        }
    }

    private static boolean usesVectors(Run run) {
        return run.progress().stages().stream().anyMatch(stage -> stage.vectorShare() > 0.3);
    }

    private static double best(Callable<Double> round) throws Exception {
        double best = Double.POSITIVE_INFINITY;
        long startNs = System.nanoTime();
        long improvedNs = startNs;
        long compiledMs = COMPILER.getTotalCompilationTime();
        for (int settled = 0; settled < SETTLED_ROUNDS || System.nanoTime() - improvedNs < SETTLED_NS; settled++) {
            double seconds = round.call();
            boolean isCompiling = COMPILER.getTotalCompilationTime() - compiledMs > BUSY_COMPILER_MS
                    && System.nanoTime() - startNs < COMPILER_PATIENCE_NS;
            if (seconds < 0.85 * best || isCompiling) {
                improvedNs = System.nanoTime();
                compiledMs = COMPILER.getTotalCompilationTime();
                settled = 0;
            }
            best = Math.min(best, seconds);
        }
        return best;
    }
}
