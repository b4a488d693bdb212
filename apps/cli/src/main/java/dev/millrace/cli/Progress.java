package dev.millrace.cli;

import dev.millrace.Run;
import dev.millrace.engine.data.Units;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.runtime.Summary;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/** A line on the terminal that follows a run, and the summary at its end. */
final class Progress implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofMillis(250);
    private static final String CLEAR_LINE = "\r\033[K";

    private final Run run;
    private final @Nullable Disposable ticks;
    private Summary before;
    private boolean drawn;
    private boolean closed;

    Progress(Run run, boolean visible) {
        this.run = run;
        before = run.progress();
        ticks = visible ? Flux.interval(INTERVAL).subscribe(_ -> draw()) : null;
    }

    private synchronized void draw() {
        if (closed) {
            return;
        }
        Summary now = run.progress();
        double rate = (now.rowsRead() - before.rowsRead())
                / Units.seconds(now.elapsed().minus(before.elapsed()));
        System.err.printf(
                Locale.ROOT,
                "%s%4ds  read %s (%s/s)  wrote %s%s  memory %s",
                CLEAR_LINE,
                now.elapsed().toSeconds(),
                brief((double) now.rowsRead()),
                brief(rate),
                brief((double) now.rowsWritten()),
                now.rowsRejected() == 0 ? "" : "  rejected " + brief((double) now.rowsRejected()),
                Units.formatSize(now.memoryBytes()));
        before = now;
        drawn = true;
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (ticks != null) {
            ticks.dispose();
        }
        System.err.print(drawn ? CLEAR_LINE : "");
    }

    static String summarise(String name, Summary summary, Run run) {
        StringBuilder text = new StringBuilder(String.format(
                Locale.ROOT,
                "%s: read %s, wrote %,d%s in %.2f s%n",
                name,
                Messages.count(summary.rowsRead(), "row"),
                summary.rowsWritten(),
                summary.rowsRejected() == 0 ? "" : String.format(Locale.ROOT, ", rejected %,d", summary.rowsRejected()),
                Units.seconds(summary.elapsed())));
        summary.stages()
                .forEach(stage -> stage.counts()
                        .forEach((what, count) -> text.append(
                                String.format(Locale.ROOT, "  %s: %s: %,d%n", stage.title(), what, count))));
        if (summary.stopped()) {
            text.append("  ").append(describeStop(run)).append('\n');
        }
        return text.toString();
    }

    private static String describeStop(Run run) {
        if (run.hasCheckpoints()) {
            return "stopped at a checkpoint; run it again with the same state to go on";
        }
        return run.isFinite()
                ? "stopped before the end of the input, so the output files were left as they were"
                : "stopped; every row that was read has been dealt with";
    }

    static String brief(double count) {
        int power = Math.clamp((int) Math.log10(Math.max(1, count)) / 3, 0, 4);
        return power == 0
                ? String.valueOf(Math.round(count))
                : String.format(Locale.ROOT, "%.1f%c", count / Math.pow(1000, power), " kMGT".charAt(power));
    }
}
