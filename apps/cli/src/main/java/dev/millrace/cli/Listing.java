package dev.millrace.cli;

import dev.millrace.engine.data.Units;
import dev.millrace.engine.error.Messages;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The service's answers as text for a terminal. */
final class Listing {
    private record Column(String heading, Function<JsonNode, String> cell) {}

    private static final Column NAME = text("NAME", "name");
    private static final Column STATE = text("STATE", "state");

    private Listing() {}

    /** Its state, and what has been remarked since it last stopped, such as state that did not fit. */
    static String brief(JsonNode pipeline) {
        String error =
                pipeline.hasNonNull("error") ? ": " + pipeline.path("error").asString() : "";
        return Client.printable(pipeline.path("name").asString() + " is "
                + pipeline.path("state").asString() + error + notes(pipeline));
    }

    /** Those since the change before the last one, as a run makes some before it counts as running, and some after. */
    private static String notes(JsonNode pipeline) {
        StringBuilder notes = new StringBuilder();
        int changes = 0;
        for (JsonNode event : pipeline.path("events").valueStream().toList().reversed()) {
            if (!event.path("kind").asString().equals("note")) {
                changes++;
            } else if (changes < 2) {
                notes.insert(0, "\nnote: " + event.path("message").asString());
            }
        }
        return notes.toString();
    }

    static String totals(JsonNode pipelines) {
        return table(
                pipelines.valueStream(),
                NAME,
                STATE,
                count("READ", "rows_read"),
                count("WRITTEN", "rows_written"),
                count("REJECTED", "rows_rejected"),
                count("RESTARTS", "restarts"),
                size("ON DISK", "state_bytes"),
                text("ERROR", "error"));
    }

    static String rates(JsonNode pipelines) {
        return table(
                pipelines
                        .valueStream()
                        .sorted(Comparator.comparingDouble(
                                pipeline -> -pipeline.path("read_rate").asDouble())),
                NAME,
                STATE,
                count("READ/S", "read_rate"),
                count("WRITTEN/S", "write_rate"),
                time("P99", "latency_p99_seconds"),
                time("LAG", "watermark_lag_seconds"),
                size("MEMORY", "memory_bytes"),
                time("CHECKPOINT", "checkpoint_age_seconds"),
                text("BOTTLENECK", "bottleneck"));
    }

    static String stages(JsonNode pipeline) {
        return brief(pipeline) + "\n"
                + table(
                        pipeline.path("stages").valueStream(),
                        new Column(
                                "STEPS",
                                stage -> stage.path("steps")
                                        .valueStream()
                                        .map(JsonNode::asString)
                                        .collect(Collectors.joining(" + "))),
                        text("KIND", "kind"),
                        text("DEVICE", "device"),
                        count("IN", "rows_in"),
                        count("OUT", "rows_out"),
                        share("BUSY", "busy"),
                        share("BLOCKED", "blocked"),
                        new Column("", stage -> stage.path("bottleneck").asBoolean() ? "<- bottleneck" : ""));
    }

    private static Column of(String heading, String field, Function<JsonNode, String> format) {
        return new Column(heading, row -> row.hasNonNull(field) ? format.apply(row.path(field)) : "-");
    }

    private static Column text(String heading, String field) {
        return of(heading, field, JsonNode::asString);
    }

    private static Column count(String heading, String field) {
        return of(heading, field, value -> Progress.brief(value.asDouble()));
    }

    private static Column size(String heading, String field) {
        return of(heading, field, value -> Units.formatSize(value.asLong()));
    }

    private static Column share(String heading, String field) {
        return of(heading, field, value -> Math.round(100 * value.asDouble()) + "%");
    }

    private static Column time(String heading, String field) {
        return of(
                heading,
                field,
                value -> Math.abs(value.asDouble()) < 1
                        ? String.format(Locale.ROOT, "%.1f ms", 1000 * value.asDouble())
                        : String.format(Locale.ROOT, "%.1f s", value.asDouble()));
    }

    private static String table(Stream<JsonNode> rows, Column... columns) {
        List<List<String>> lines =
                new ArrayList<>(List.of(Stream.of(columns).map(Column::heading).toList()));
        rows.forEach(row -> lines.add(Stream.of(columns)
                .map(column -> Messages.shorten(column.cell().apply(row), 120))
                .toList()));
        String format = IntStream.range(0, columns.length)
                .map(column -> lines.stream()
                        .mapToInt(line -> line.get(column).length())
                        .max()
                        .orElseThrow())
                .mapToObj(widest -> "%-" + (widest + 2) + "s")
                .collect(Collectors.joining());
        return lines.stream()
                .map(line -> String.format(format, line.toArray()).stripTrailing())
                .collect(Collectors.joining("\n"));
    }
}
