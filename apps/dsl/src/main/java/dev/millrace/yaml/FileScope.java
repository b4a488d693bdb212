package dev.millrace.yaml;

import dev.millrace.engine.error.PipelineException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One pipeline file as it is being read: its top-level keys, and what the step that included it passed down. */
final class FileScope {
    private static final int MAX_INCLUDE_DEPTH = 32;

    final Location location;
    final Parameters parameters;

    /** What goes in front of its ids, with the dot. */
    final String prefix;

    /** The device for its steps that name none, or empty. */
    final String device;

    final int depth;

    private final Item root;
    private final Map<String, Item> top;

    /** The outermost file. */
    FileScope(Location location, Map<String, String> overrides) {
        this(location, overrides, "", "", 0);
    }

    FileScope(Location location, Map<String, String> overrides, String prefix, String device, int depth) {
        if (depth > MAX_INCLUDE_DEPTH) {
            throw new PipelineException(
                    "includes nest more than " + MAX_INCLUDE_DEPTH + " deep; does " + location + " include itself?");
        }
        this.location = location;
        this.prefix = prefix;
        this.device = device;
        this.depth = depth;
        root = Document.read(location);
        top = root.map(List.of("name", "params", "constants", "rejects", "steps"));
        parameters = new Parameters(entries("params"), overrides, location);
    }

    Optional<Item> item(String key) {
        return Optional.ofNullable(top.get(key));
    }

    Optional<String> text(String key) {
        return item(key).map(this::text);
    }

    String text(Item item) {
        return item.check(() -> parameters.expand(item.text()));
    }

    Map<String, Item> entries(String key) {
        return item(key).map(Item::map).orElse(Map.of());
    }

    List<Item> steps() {
        return item("steps")
                .map(Item::list)
                .filter(steps -> !steps.isEmpty())
                .orElseThrow(() -> root.mistake("a pipeline file needs 'steps', with at least one step"));
    }
}
