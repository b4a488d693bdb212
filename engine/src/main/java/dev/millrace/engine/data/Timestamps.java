package dev.millrace.engine.data;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** Timestamps as nanoseconds since the epoch, which span the years 1678 to 2261. */
public final class Timestamps {
    /** "No time". */
    public static final long MISSING = Long.MIN_VALUE;

    public static final long NANOS_PER_SECOND = 1_000_000_000L;

    /** So low that no digits around it bring a number back up to zero. */
    private static final int NOT_A_DIGIT = -100_000;

    private static final int NO_OFFSET = Integer.MIN_VALUE;

    private Timestamps() {}

    public static Instant toInstant(long nanos) {
        return Instant.ofEpochSecond(0, nanos);
    }

    public static ZoneId zone(String name) {
        try {
            return ZoneId.of(name).normalized();
        } catch (DateTimeException _) {
            throw new PipelineException(Messages.quote(name) + " is not a time zone such as Europe/Berlin or +02:00");
        }
    }

    /** A sum that stops at the ends of time instead of wrapping around. */
    public static long plus(long time, long nanos) {
        long sum = time + nanos;
        return ((time ^ sum) & (nanos ^ sum)) >= 0 ? sum : nanos > 0 ? Long.MAX_VALUE : Long.MIN_VALUE;
    }

    /** ISO 8601 in UTC, as {@link Instant#toString} spells it but several times faster. */
    public static String format(long nanos) {
        long seconds = Math.floorDiv(nanos, NANOS_PER_SECOND);
        int fraction = (int) Math.floorMod(nanos, NANOS_PER_SECOND);
        int time = Math.floorMod(seconds, 86_400);
        LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(seconds, 86_400));
        char[] text = "0000-00-00T00:00:00.000000000Z".toCharArray();
        spell(text, 4, date.getYear());
        spell(text, 7, date.getMonthValue());
        spell(text, 10, date.getDayOfMonth());
        spell(text, 13, time / 3600);
        spell(text, 16, time / 60 % 60);
        spell(text, 19, time % 60);
        spell(text, 29, fraction);
        int end = fraction == 0 ? 19 : 20 + fractionDigits(fraction);
        text[end] = 'Z';
        return new String(text, 0, end + 1);
    }

    private static int fractionDigits(int nanos) {
        if (nanos % 1_000_000 == 0) {
            return 3;
        }
        return nanos % 1000 == 0 ? 6 : 9;
    }

    private static void spell(char[] text, int end, int value) {
        for (int at = end - 1, rest = value; rest > 0; at--, rest /= 10) {
            text[at] = (char) ('0' + rest % 10);
        }
    }

    /** Gives {@link #MISSING} for an instant out of range. */
    public static long of(Instant instant) {
        return of(instant.getEpochSecond(), instant.getNano());
    }

    private static long of(long seconds, int nanos) {
        return Math.abs(seconds) < Long.MAX_VALUE / NANOS_PER_SECOND ? seconds * NANOS_PER_SECOND + nanos : MISSING;
    }

    /**
     * Reads ISO 8601 with {@code T} or a space, or a bare date, and gives {@link #MISSING} for anything else. It is
     * written out because readers call it for every cell, and it allocates nothing for the common forms.
     */
    public static long parse(CharSequence text, ZoneId zone) {
        int length = text.length();
        if (length < 10 || text.charAt(4) != '-' || text.charAt(7) != '-') {
            return MISSING;
        }
        int year = 100 * pair(text, 0) + pair(text, 2);
        int month = pair(text, 5);
        int day = pair(text, 8);
        if (year < 0
                || month < 1
                || month > 12
                || day < 1
                || day > Month.of(month).length(Year.isLeap(year))) {
            return MISSING;
        }
        long seconds = LocalDate.of(year, month, day).toEpochDay() * 86_400;
        int nanos = 0;
        int at = 10;
        if (at < length) {
            char separator = text.charAt(at);
            int hour = pair(text, 11);
            int minute = is(text, 13, ':') ? pair(text, 14) : -1;
            int second = is(text, 16, ':') ? pair(text, 17) : 0;
            at = is(text, 16, ':') ? 19 : 16;
            if ((separator != 'T' && separator != ' ')
                    || (hour | minute | second) < 0
                    || hour > 23
                    || minute > 59
                    || second > 59) {
                return MISSING;
            }
            seconds += hour * 3600L + minute * 60L + second;
            if (at == 19 && (is(text, at, '.') || is(text, at, ','))) {
                at++;
                for (int scale = 100_000_000; scale > 0 && digit(text, at) >= 0; scale /= 10) {
                    nanos += digit(text, at++) * scale;
                }
            }
        }
        int offset = at < length ? offset(text, at) : localOffset(seconds, zone);
        return offset == NO_OFFSET ? MISSING : of(seconds - offset, nanos);
    }

    private static int localOffset(long localSeconds, ZoneId zone) {
        return zone instanceof ZoneOffset fixed
                ? fixed.getTotalSeconds()
                : zone.getRules()
                        .getOffset(LocalDateTime.ofEpochSecond(localSeconds, 0, ZoneOffset.UTC))
                        .getTotalSeconds();
    }

    private static int offset(CharSequence text, int from) {
        int at = is(text, from, ' ') ? from + 1 : from;
        int rest = text.length() - at;
        if ((rest == 1 && is(text, at, 'Z'))
                || (rest == 3 && is(text, at, 'U') && is(text, at + 1, 'T') && is(text, at + 2, 'C'))) {
            return 0;
        }
        int hours = pair(text, at + 1);
        int minutes = switch (rest) {
            case 3 -> 0;
            case 5 -> pair(text, at + 3);
            case 6 -> is(text, at + 3, ':') ? pair(text, at + 4) : -1;
            default -> -1;
        };
        boolean behind = is(text, at, '-');
        if (!(behind || is(text, at, '+')) || (hours | minutes) < 0 || hours > 18 || minutes > 59) {
            return NO_OFFSET;
        }
        return (behind ? -1 : 1) * (hours * 3600 + minutes * 60);
    }

    private static boolean is(CharSequence text, int at, char wanted) {
        return at < text.length() && text.charAt(at) == wanted;
    }

    private static int digit(CharSequence text, int at) {
        int digit = at < text.length() ? text.charAt(at) - '0' : -1;
        return digit <= 9 && digit >= 0 ? digit : NOT_A_DIGIT;
    }

    /** Negative unless both are digits. */
    private static int pair(CharSequence text, int at) {
        return 10 * digit(text, at) + digit(text, at + 1);
    }
}
