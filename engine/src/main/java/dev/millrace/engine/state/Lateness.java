package dev.millrace.engine.state;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.batch.Sieve;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Extent;
import dev.millrace.engine.graph.StepContext;
import java.time.Instant;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rule for one partition's event time. With a delay, a row further than that behind the latest one is late, and the
 * watermark follows at that distance. Without one, time passes only at the end.
 *
 * @param aheadNs how far in the future of this host's clock a row may be
 */
public record Lateness(String column, OptionalLong delayNs, OptionalLong aheadNs) {
    /** Takes the column from one key, and the rest from {@code delay} and {@code ahead}. */
    public static Lateness of(Options options, String columnKey) {
        return new Lateness(options.text(columnKey), duration(options, "delay"), duration(options, "ahead"));
    }

    private static OptionalLong duration(Options options, String key) {
        if (options.has(key) && options.nanos(key) < 0) {
            throw new PipelineException("'" + key + "' must not be negative");
        }
        return options.has(key) ? OptionalLong.of(options.nanos(key)) : OptionalLong.empty();
    }

    /** The columns with the event time added at their end. */
    public Schema timed(Schema input) {
        Type type = input.type(column);
        if (type.element() != DType.TIMESTAMP) {
            throw new PipelineException(
                    "event time needs a timestamp, but " + Messages.quote(column) + " is " + type
                            + "; say how it is spelled in the source's schema, as timestamp(ms) or timestamp(dd.MM.yyyy HH:mm), or compute it with timestamp(nanoseconds)");
        }
        return input.select(input.names().stream()
                        .filter(name -> !name.equals(Schema.TIME))
                        .toList())
                .with(Schema.TIME, type);
    }

    public void check(Extent extent) {
        if (extent != Extent.FINITE && delayNs.isEmpty()) {
            throw new PipelineException(
                    "a stream that may not end needs 'delay': how far behind the latest row another may come, such as 0s or 5s; in Java, give it to time(column, delay), or call finite() on a source that ends");
        }
    }

    /** Starts a partition's clock, for a step whose output is {@link #timed}. */
    public Clock start(StepContext context) {
        return new Clock(context);
    }

    /** How far one partition has come. */
    public final class Clock {
        private final StepContext context;
        private long latest = Long.MIN_VALUE;
        /** A watermark that has gone downstream, and so holds whatever the delay says. */
        private long floor = Long.MIN_VALUE;

        private long horizon = Long.MAX_VALUE;

        private Clock(StepContext context) {
            this.context = context;
        }

        /** Takes over a batch, adds its event time, and makes bad rows of those that are late. */
        public Outcome stamp(Batch rows) {
            Column times = rows.column(context.output().indexOf(column));
            Batch timed = rows.withColumns(Stream.concat(rows.columns().stream(), Stream.of(times))
                    .map(Column::share)
                    .toList());
            rows.release();
            aheadNs.ifPresent(ahead -> horizon = Timestamps.plus(Timestamps.of(Instant.now()), ahead));
            if (areAllOnTime(Words.originOf(times.data()), timed.rows())) {
                return Outcome.of(timed);
            }
            Outcome sifted = Sieve.sift(timed, context.output(), times, context.label(), context.pool(), this::judge);
            timed.release();
            return sifted;
        }

        /** Moves time on only if they are. */
        private boolean areAllOnTime(long times, int rows) {
            long delay = delayNs.orElse(-1);
            long most = latest;
            // Without a branch, as rows out of order would make one unpredictable. Lags are unsigned, so they are
            // shifted.
            long worstLag = Long.MIN_VALUE;
            long least = Long.MAX_VALUE;
            for (int row = 0; row < rows; row++) {
                long time = Words.read(times + row);
                most = Math.max(most, time);
                least = Math.min(least, time);
                worstLag = Math.max(worstLag, most - time + Long.MIN_VALUE);
            }
            boolean onTime = least != Timestamps.MISSING
                    && worstLag <= delay + Long.MIN_VALUE
                    && most <= horizon
                    && floor <= behind(latest);
            latest = onTime ? most : latest;
            return onTime;
        }

        private @Nullable String judge(long time) {
            if (time == Timestamps.MISSING) {
                return "its event time " + Messages.quote(column) + " is missing";
            }
            if (time > horizon) {
                return "its time " + Timestamps.format(time)
                        + " is too far in the future; correct the sender's clock, or raise 'ahead'";
            }
            if (time < behind(latest)) {
                return "it is late: " + Timestamps.format(time) + " is more than the delay behind "
                        + Timestamps.format(latest) + "; raise 'delay', or leave it out if the input is finite";
            }
            if (time < floor) {
                return "it is late: time reached " + Timestamps.format(floor)
                        + " while its partition was idle or new, or before 'delay' was raised";
            }
            latest = Math.max(latest, time);
            return null;
        }

        private long behind(long time) {
            return delayNs.isPresent() ? Timestamps.plus(time, -delayNs.getAsLong()) : Long.MIN_VALUE;
        }

        public long watermark() {
            return Math.max(floor, behind(latest));
        }

        public long latest() {
            return latest;
        }

        /** Takes up from a latest time, and a watermark that has already been sent. Neither ever goes back. */
        public void reach(long latestTime, long sentWatermark) {
            latest = Math.max(latest, latestTime);
            floor = Math.max(floor, sentWatermark);
        }
    }
}
