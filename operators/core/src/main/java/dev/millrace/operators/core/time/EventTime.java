package dev.millrace.operators.core.time;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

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
import dev.millrace.engine.graph.Operator;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.operators.core.keyed.OneBatchOperator;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a column the event time. With a delay, a row further than that behind the latest one is late, and the watermark
 * follows at that distance. Without one, time passes only at the end, so any order gives the exact result.
 */
public record EventTime(String column, OptionalLong delayNs) implements OperatorStep {
    /** Takes the column from one key, and the delay from {@code delay}. */
    public static EventTime of(Options options, String columnKey) {
        return new EventTime(
                options.text(columnKey),
                options.has("delay") ? OptionalLong.of(options.nanos("delay")) : OptionalLong.empty());
    }

    @Override
    public Schema schema(List<Schema> inputs) {
        Type type = inputs.getFirst().type(column);
        if (type.element() != DType.TIMESTAMP) {
            throw new PipelineException(
                    "event time needs a timestamp, but " + Messages.quote(column) + " is " + type
                            + "; say how it is spelled in the source's schema, as timestamp(ms) or timestamp(dd.MM.yyyy HH:mm), or compute it with timestamp(nanoseconds)");
        }
        if (delayNs.orElse(0) < 0) {
            throw new PipelineException("'delay' must not be negative");
        }
        Schema input = inputs.getFirst();
        return input.select(input.names().stream()
                        .filter(name -> !name.equals(Schema.TIME))
                        .toList())
                .with(Schema.TIME, type);
    }

    @Override
    public Extent extent(List<Extent> inputs) {
        if (inputs.getFirst() != Extent.FINITE && delayNs.isEmpty()) {
            throw new PipelineException(
                    "a stream that may not end needs 'delay': how far behind the latest row another may come, such as 0s or 5s");
        }
        return inputs.getFirst();
    }

    @Override
    public Set<String> needs(Schema input, Set<String> wanted) {
        return Stream.concat(wanted.stream().filter(name -> !name.equals(Schema.TIME)), Stream.of(column))
                .collect(Collectors.toSet());
    }

    @Override
    public Set<Trait> traits() {
        return Set.of(Trait.FORWARDS_BATCHES);
    }

    @Override
    public Operator open(StepContext context) {
        return new Clock(context);
    }

    private final class Clock extends OneBatchOperator {
        private final StepContext context;
        private final int index;
        private long latest = Long.MIN_VALUE;

        Clock(StepContext context) {
            this.context = context;
            index = context.inputs().getFirst().indexOf(column);
        }

        @Override
        public Outcome poll(long nowNs) {
            Batch rows = held.take(Long.MAX_VALUE);
            Column times = rows.column(index);
            Batch timed = rows.withColumns(Stream.concat(rows.columns().stream(), Stream.of(times))
                    .map(Column::share)
                    .toList());
            rows.release();
            if (areAllOnTime(times.data(), timed.rows())) {
                return Outcome.of(timed);
            }
            Outcome sifted = Sieve.sift(timed, context.output(), times, context.label(), context.pool(), this::judge);
            timed.release();
            return sifted;
        }

        /** Moves time on only if they are. */
        private boolean areAllOnTime(MemorySegment times, int rows) {
            long delay = delayNs.orElse(-1);
            long most = latest;
            for (int row = 0; row < rows; row++) {
                long time = times.getAtIndex(JAVA_LONG_UNALIGNED, row);
                most = Math.max(most, time);
                if (time == Timestamps.MISSING || Long.compareUnsigned(most - time, delay) > 0) {
                    return false;
                }
            }
            latest = most;
            return true;
        }

        private @Nullable String judge(long time) {
            if (time == Timestamps.MISSING) {
                return "its event time " + Messages.quote(column) + " is missing";
            }
            if (time < watermark(0)) {
                return "it is late: " + Timestamps.format(time) + " is more than the delay behind "
                        + Timestamps.format(latest) + "; raise 'delay', or leave it out if the input is finite";
            }
            latest = Math.max(latest, time);
            return null;
        }

        @Override
        public long watermark(long ofInputs) {
            return delayNs.isPresent() ? Timestamps.plus(latest, -delayNs.getAsLong()) : Long.MIN_VALUE;
        }
    }
}
