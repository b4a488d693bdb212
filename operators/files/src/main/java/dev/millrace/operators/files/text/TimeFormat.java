package dev.millrace.operators.files.text;

import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a timestamp is spelled: as ISO 8601, as a number of some unit since the epoch, or by a pattern. */
final class TimeFormat {
    private static final Map<String, Long> UNITS =
            Map.of("s", 1_000_000_000L, "ms", 1_000_000L, "us", 1_000L, "ns", 1L);

    private final String spelling;
    private final ZoneId zone;
    private final long unitNs;
    private final long mostUnits;
    private final @Nullable DateTimeFormatter pattern;

    /** The spelling is what stands in {@code timestamp(...)}, and is empty for ISO 8601. */
    TimeFormat(String spelling, ZoneId zone) {
        this.spelling = spelling;
        this.zone = zone;
        unitNs = UNITS.getOrDefault(spelling, 0L);
        mostUnits = Long.MAX_VALUE / Math.max(1, unitNs);
        try {
            // The era lets the strict style, which refuses 31 February, take the usual yyyy.
            pattern = spelling.isEmpty() || unitNs > 0
                    ? null
                    : new DateTimeFormatterBuilder()
                            .parseCaseInsensitive()
                            .appendPattern(spelling)
                            .parseDefaulting(ChronoField.ERA, 1)
                            .toFormatter(Locale.ENGLISH)
                            .withResolverStyle(ResolverStyle.STRICT);
        } catch (IllegalArgumentException problem) {
            throw new PipelineException(Messages.quote(spelling)
                    + " is neither a unit (s, ms, us, ns) nor a pattern such as dd.MM.yyyy HH:mm: "
                    + problem.getMessage());
        }
    }

    /** The nanoseconds in the unit of a number since the epoch, or zero for other spellings. */
    long unitNs() {
        return unitNs;
    }

    /** The greatest number that a timestamp can hold. */
    long mostUnits() {
        return mostUnits;
    }

    Spelling usual() {
        return unitNs > 0
                ? Spelling.INTEGER
                : pattern == null && zone.equals(ZoneOffset.UTC) ? Spelling.UTC_TIME : Spelling.OTHER;
    }

    /** Reads a spelling that is not a number, or gives {@link Timestamps#MISSING}. */
    long parse(Chars text) {
        if (pattern == null) {
            return Timestamps.parse(text, zone);
        }
        try {
            TemporalAccessor fields = pattern.parse(text);
            LocalTime time = fields.query(TemporalQueries.localTime());
            if (time == null && fields.isSupported(ChronoField.HOUR_OF_AMPM)) {
                return Timestamps.MISSING;
            }
            ZoneId own = fields.query(TemporalQueries.zone());
            return Timestamps.of(LocalDate.from(fields)
                    .atTime(time == null ? LocalTime.MIDNIGHT : time)
                    .atZone(own == null ? zone : own)
                    .toInstant());
        } catch (DateTimeException _) {
            return Timestamps.MISSING;
        }
    }

    @Override
    public String toString() {
        return spelling.isEmpty() ? "an ISO 8601 time from 1678 to 2261" : "a time from 1678 to 2261 as " + spelling;
    }
}
