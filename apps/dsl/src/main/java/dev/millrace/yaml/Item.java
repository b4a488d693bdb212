package dev.millrace.yaml;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.Origin;
import dev.millrace.engine.error.PipelineException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A value in a pipeline file, and the line of its key: text, a list of items, or a map of them. */
record Item(Object content, Origin origin) {
    PipelineException mistake(String problem) {
        return new PipelineException(problem).at(origin, "");
    }

    /** Runs something that reads this item, and points any mistake at its line. */
    <T> T check(Supplier<T> reading) {
        try {
            return reading.get();
        } catch (PipelineException problem) {
            throw problem.at(origin, "");
        }
    }

    String text() {
        if (content instanceof String text) {
            return text;
        }
        throw mistake("expected a single value here; if it is an expression that starts with [ or {, put it in quotes");
    }

    List<Item> list() {
        if (content instanceof List<?> entries) {
            return entries.stream().map(Item.class::cast).toList();
        }
        throw mistake("expected a list here, with each entry after a '-'");
    }

    Map<String, Item> map() {
        Map<String, Item> entries = new LinkedHashMap<>();
        if (content instanceof Map<?, ?> map) {
            map.forEach((key, value) -> entries.put(String.valueOf(key), (Item) requireNonNull(value)));
        } else if (!content.equals("")) {
            throw mistake("expected keys with values here, as in {name: value}");
        }
        return entries;
    }

    /** The entries of a map, which may have no other keys than these. */
    Map<String, Item> map(Collection<String> keys) {
        Map<String, Item> entries = map();
        entries.forEach((key, value) -> {
            if (!keys.contains(key)) {
                throw Messages.unknown("key", key, keys).at(value.origin, "");
            }
        });
        return entries;
    }

    /** The value of a key that this map is known to have. */
    Item get(String key) {
        return (Item) requireNonNull(((Map<?, ?>) content).get(key));
    }

    /** This item with the keys of all its maps changed. */
    Item withKeys(UnaryOperator<String> expand) {
        if (content instanceof String) {
            return this;
        }
        if (content instanceof List) {
            return new Item(list().stream().map(entry -> entry.withKeys(expand)).toList(), origin);
        }
        Map<String, Item> entries = new LinkedHashMap<>();
        map().forEach((key, value) -> value.withKeys(expand).addTo(entries, value.check(() -> expand.apply(key))));
        return new Item(entries, origin);
    }

    void addTo(Map<String, Item> entries, String key) {
        if (entries.put(key, this) != null) {
            throw mistake("the key " + Messages.quote(key) + " is given twice");
        }
    }

    /** A step's options, with every value changed. One that is not a map is short for one key. */
    Options options(String shortFor, UnaryOperator<String> expand) {
        Object plain = plain(expand);
        if (plain instanceof Map<?, ?> map) {
            return Options.of(map);
        }
        return plain.equals("") ? Options.NONE : Options.NONE.with(shortFor, plain);
    }

    private Object plain(UnaryOperator<String> expand) {
        if (content instanceof String text) {
            return check(() -> expand.apply(text));
        }
        if (content instanceof List) {
            return list().stream().map(entry -> entry.plain(expand)).toList();
        }
        Map<String, Object> entries = new LinkedHashMap<>();
        map().forEach((key, value) -> entries.put(key, value.plain(expand)));
        return entries;
    }
}
