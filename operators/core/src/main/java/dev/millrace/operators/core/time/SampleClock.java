package dev.millrace.operators.core.time;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.expr.Expr;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.graph.Step;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Event time for rows that come at a fixed rate: a start, plus each row's position divided by the rate. */
public final class SampleClock {
    /** The hidden column of positions, where the user has asked for none. */
    public static final String POSITION = Schema.HIDDEN + "position";

    private static final String TIME = "time";

    private SampleClock() {}

    /** The steps that follow a source, whose last column is the position. */
    public static List<Step> steps(Options options, Schema numbered, SourceStep source) {
        if (options.has("time")) {
            throw new PipelineException("'rate' makes the event time, so it cannot go with 'time'");
        }
        Schema timed = numbered.withNew("rate", TIME, Type.of(DType.TIMESTAMP));
        BigDecimal periodNs = BigDecimal.valueOf(Timestamps.NANOS_PER_SECOND)
                .divide(BigDecimal.valueOf(rate(options, source)), MathContext.DECIMAL128);
        Expr position = new Expr.Name(numbered.names().getLast());
        // The whole nanoseconds are kept apart, so that no length of stream costs precision.
        Expr nanos = position.mul(periodNs.longValue())
                .add(position.mul(periodNs.remainder(BigDecimal.ONE).doubleValue())
                        .add(0.5)
                        .cast(DType.I64))
                .add(start(options));
        // Each file of a glob starts again, and only then are rows out of order.
        Options clock =
                options.has("delay") || source.files().size() > 1 ? options : options.with("delay", Duration.ZERO);
        return List.of(
                new RowStep.Compute(List.of(new RowStep.Entry(TIME, nanos.cast(DType.TIMESTAMP), null)), Map.of()),
                new RowStep.Select(timed.visible().names()),
                EventTime.of(clock.with("time", TIME), "time"));
    }

    private static double rate(Options options, SourceStep source) {
        double hz = options.text("rate").equals("header")
                ? source.sampleRate()
                        .orElseThrow(() -> new PipelineException("rate: header needs a WAV file; give the rate in Hz"))
                : options.number("rate");
        if (!(hz >= 1e-9 && hz <= 1e9)) {
            throw new PipelineException("'rate' must be from 1e-9 to 1e9 rows a second, not " + hz);
        }
        return hz;
    }

    private static long start(Options options) {
        long nanos =
                Timestamps.parse(options.text("start", "1970-01-01"), Timestamps.zone(options.text("zone", "UTC")));
        if (nanos == Timestamps.MISSING) {
            throw new PipelineException("'start' must be an ISO 8601 time such as 2026-03-01T10:00:00Z, not "
                    + Messages.quote(options.text("start")));
        }
        return nanos;
    }
}
