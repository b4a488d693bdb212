package dev.millrace.yaml;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The values that {@code ${name}} and {@code ${env.NAME}} stand for. <code>$${</code> gives a plain <code>${</code>. */
final class Parameters {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\$\\{|\\$\\{([^}]*+)(})?");
    private static final String ENVIRONMENT = "env.";
    private static final int MAX_LENGTH = 1 << 20;

    /** Parameters and aliases can repeat a long value many times. */
    private static final int MAX_TOTAL_LENGTH = 1 << 26;

    private final Map<String, String> values = new LinkedHashMap<>();
    private final Location location;
    private long totalLength;

    /** A default may use the environment and the parameters above it. */
    Parameters(Map<String, Item> defaults, Map<String, String> overrides, Location location) {
        this.location = location;
        for (String name : overrides.keySet()) {
            if (!defaults.containsKey(name)) {
                throw Messages.unknown("parameter", name, defaults.keySet());
            }
        }
        defaults.forEach((name, item) -> values.put(
                name, overrides.containsKey(name) ? overrides.get(name) : item.check(() -> expand(item.text()))));
    }

    String expand(String text) {
        return expand(text, false);
    }

    /** A value that lands between quotes stays text there, whatever quotes it holds itself. */
    String expandExpression(String text) {
        return expand(text, true);
    }

    private String expand(String text, boolean isExpression) {
        StringBuilder expanded = new StringBuilder();
        int copied = 0;
        char quote = 0;
        for (Matcher reference = REFERENCE.matcher(text); reference.find(); copied = reference.end()) {
            String before = text.substring(copied, reference.start());
            quote = isExpression ? quoteAfter(before, quote) : quote;
            String value = value(reference);
            expanded.append(before)
                    .append(
                            quote == 0
                                    ? value
                                    : value.replace("\\", "\\\\").replace(String.valueOf(quote), "\\" + quote));
            if (expanded.length() > MAX_LENGTH) {
                throw new PipelineException(
                        "with its parameters, a value has at most " + Messages.count(MAX_LENGTH, "character"));
            }
        }
        totalLength += expanded.append(text, copied, text.length()).length();
        if (totalLength > MAX_TOTAL_LENGTH) {
            throw new PipelineException("with its parameters and aliases, a pipeline file has at most "
                    + Messages.count(MAX_TOTAL_LENGTH, "character"));
        }
        return expanded.toString();
    }

    /** The quote that is open at the end of some text, or zero. */
    private static char quoteAfter(String text, char open) {
        char quote = open;
        for (int at = 0; at < text.length(); at++) {
            char c = text.charAt(at);
            if (quote != 0 && c == '\\') {
                at++;
            } else if (c == quote) {
                quote = 0;
            } else if (quote == 0 && "'\"`".indexOf(c) >= 0) {
                quote = c;
            }
        }
        return quote;
    }

    private String value(Matcher reference) {
        String name = reference.group(1);
        if (name == null) {
            return "${";
        }
        if (reference.group(2) == null) {
            throw new PipelineException("a '${' has no '}'; for a plain '${', write '$${'");
        }
        if (name.startsWith(ENVIRONMENT)) {
            String variable = name.substring(ENVIRONMENT.length());
            return Optional.ofNullable(location.environment(variable))
                    .orElseThrow(() -> new PipelineException("the environment variable " + variable + " is not set"));
        }
        return Optional.ofNullable(values.get(name))
                .orElseThrow(() -> Messages.unknown("parameter", name, values.keySet()));
    }
}
