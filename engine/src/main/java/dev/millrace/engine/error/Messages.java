package dev.millrace.engine.error;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;

/** Wording that many errors share. */
public final class Messages {
    private static final int MOST_LISTED = 100;
    private static final int LONGEST_NAME = 80;

    private Messages() {}

    /** Names what is unknown, and either the nearest known name or all of them. */
    public static PipelineException unknown(String kind, String name, Collection<String> known) {
        return new PipelineException("unknown " + kind + " " + quote(name) + "; " + suggest(name, known));
    }

    private static String suggest(String name, Collection<String> known) {
        return known.stream()
                .filter(candidate -> distance(name, candidate) <= Math.max(1, name.length() / 3))
                .min(Comparator.comparingInt(candidate -> distance(name, candidate)))
                .map(nearest -> "did you mean " + quote(nearest) + "?")
                .orElse(
                        known.isEmpty()
                                ? "there are none"
                                : "choose from "
                                        + list(known.stream()
                                                .map(candidate -> shorten(candidate, LONGEST_NAME))
                                                .toList()));
    }

    public static String list(Collection<?> names) {
        String listed = names.stream().limit(MOST_LISTED).map(String::valueOf).collect(Collectors.joining(", "));
        return names.size() > MOST_LISTED ? listed + " and " + (names.size() - MOST_LISTED) + " more" : listed;
    }

    public static String quote(String text) {
        return "'" + shorten(text, LONGEST_NAME) + "'";
    }

    /** Cuts long text, and blanks control characters so that data cannot drive a terminal. */
    public static String shorten(String text, int length) {
        String cut = text.length() > length ? text.substring(0, length) + "..." : text;
        return cut.replaceAll("\\p{Cc}", " ");
    }

    /** Follows the complaint about a string column, which one stray cell makes of a column of numbers. */
    public static String ifMeantAsNumbers() {
        return "; if the column should hold numbers, give its type in the source's schema, and the cell at fault will be named";
    }

    public static String count(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }

    /** A failure in plain words. */
    public static String reason(Throwable failure) {
        return switch (failure) {
            case UncheckedIOException wrapper -> reason(requireNonNull(wrapper.getCause()));
            case NoSuchFileException missing -> missing.getFile() + ": no such file or directory";
            case AccessDeniedException denied -> denied.getFile() + ": permission denied";
            case EOFException _ -> "the data ends too soon, so it was probably cut short";
            case IOException _, RunException _, PipelineException _ ->
                Objects.requireNonNullElse(failure.getMessage(), failure.toString());
            default -> failure.toString();
        };
    }

    /** Edit distance, blind to case, with a swap of neighbours as one edit. */
    private static int distance(String from, String to) {
        String a = shorten(from, LONGEST_NAME).toLowerCase(Locale.ROOT);
        String b = shorten(to, LONGEST_NAME).toLowerCase(Locale.ROOT);
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int replace = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(replace, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[a.length()][b.length()];
    }
}
