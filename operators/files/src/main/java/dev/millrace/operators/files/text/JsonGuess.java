package dev.millrace.operators.files.text;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Shape;
import dev.millrace.engine.data.Timestamps;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** What the values under one key could all be. */
final class JsonGuess {
    private enum Seen {
        INTEGER,
        HUGE_INTEGER,
        FLOAT,
        BOOL,
        TIME,
        TEXT,
        INFINITY,
        EMPTY,
        NULL
    }

    private static final long LEAST_HUGE = 1_000_000_000_000_000L;

    final Likeness likeness = new Likeness();

    private final String name;
    private final Set<Seen> seen = EnumSet.noneOf(Seen.class);
    private final Chars text = new Chars();
    private final Numbers numbers = new Numbers();
    private final List<Integer> dims = new ArrayList<>();
    private int rank = -1;
    private long values;

    JsonGuess(String name) {
        this.name = name;
    }

    /** Consumes a value. One that no single type can hold beside the earlier ones is an error. */
    void observe(JsonParser value, Supplier<String> place) {
        values++;
        String conflict = value.currentToken() == JsonToken.VALUE_NULL ? note(value) : walk(value, 0);
        if (conflict != null) {
            throw new PipelineException(place.get() + ": " + Messages.quote(name) + " " + conflict);
        }
    }

    private @Nullable String walk(JsonParser value, int depth) {
        String ragged =
                "changes its shape, but every row needs the same; give its type in 'schema', and rows that differ become bad rows";
        if (value.currentToken() == JsonToken.START_OBJECT) {
            return "holds an array of objects, but a tensor holds numbers or bools; put each on a line of its own";
        }
        if (value.currentToken() != JsonToken.START_ARRAY) {
            rank = rank < 0 ? depth : rank;
            return rank == depth ? note(value) : ragged;
        }
        if (depth == dims.size()) {
            dims.add(-1);
        }
        int length = 0;
        for (; value.nextToken() != JsonToken.END_ARRAY; length++) {
            String conflict = depth < Shape.MAX_RANK ? walk(value, depth + 1) : "nests too deeply";
            if (conflict != null) {
                return conflict;
            }
        }
        dims.set(depth, dims.get(depth) < 0 ? length : dims.get(depth));
        return length == 0
                ? "holds an empty array, but every axis needs an entry"
                : dims.get(depth) == length ? null : ragged;
    }

    private @Nullable String note(JsonParser value) {
        JsonLines.scalar(value, text);
        likeness.observe(text);
        boolean isNew = seen.add(
                switch (value.currentToken()) {
                    case VALUE_NUMBER_INT ->
                        text.length < (text.charAt(0) == '-' ? 17 : 16)
                                ? Seen.INTEGER
                                : numbers.scan(text, '.') == Numbers.Kind.INTEGER && numbers.fitsLong()
                                        ? Seen.HUGE_INTEGER
                                        : Seen.TEXT;
                    case VALUE_NUMBER_FLOAT -> Seen.FLOAT;
                    case VALUE_TRUE, VALUE_FALSE -> Seen.BOOL;
                    case VALUE_NULL -> Seen.NULL;
                    default ->
                        text.length == 0
                                ? Seen.EMPTY
                                : text.is("infinity") || text.is("-infinity") || text.is("nan")
                                        ? Seen.INFINITY
                                        : Timestamps.parse(text, ZoneOffset.UTC) == Timestamps.MISSING
                                                ? Seen.TEXT
                                                : Seen.TIME;
                });
        if (!isNew) {
            return null;
        }
        boolean words = has(Seen.TEXT, Seen.TIME);
        long kinds = Stream.of(has(Seen.INTEGER, Seen.HUGE_INTEGER, Seen.FLOAT), has(Seen.BOOL), words)
                .filter(present -> present)
                .count();
        if (words && rank > 0) {
            return "holds an array of strings, but a tensor holds numbers or bools";
        }
        return kinds > 1
                ? "is " + Messages.quote(text.toString())
                        + " here, and of another kind above; give its type in 'schema'"
                : null;
    }

    /** The values that can tell no more, beyond what {@link #observeUsual} takes from them. */
    UsualObject.Key usual() {
        Spelling spelling = has(Seen.TEXT)
                ? Spelling.TEXT
                : has(Seen.TIME)
                        ? Spelling.UTC_TIME
                        : has(Seen.BOOL)
                                ? Spelling.BOOL
                                : has(Seen.FLOAT)
                                        ? Spelling.POINT_DECIMAL
                                        : has(Seen.INTEGER, Seen.HUGE_INTEGER) ? Spelling.INTEGER : Spelling.OTHER;
        return new UsualObject.Key(name, spelling, type(0).shape());
    }

    /** Takes a usual value's elements from a position on. They matter only if the key turns out to hold integers. */
    void observeUsual(long[] elements, int from, int count) {
        values++;
        for (int i = from; i < from + count && seen.contains(Seen.INTEGER) && !seen.contains(Seen.HUGE_INTEGER); i++) {
            if (Math.abs(elements[i]) >= LEAST_HUGE) {
                seen.add(Seen.HUGE_INTEGER);
            }
        }
    }

    private boolean has(Seen... kinds) {
        return Stream.of(kinds).anyMatch(seen::contains);
    }

    /** The type, given the number of objects that could have held the key. */
    Type type(long objects) {
        boolean missing = values < objects || has(Seen.NULL, Seen.EMPTY);
        DType element;
        if (has(Seen.TEXT, Seen.TIME)) {
            element = has(Seen.TEXT, Seen.INFINITY) ? DType.STRING : DType.TIMESTAMP;
        } else if (has(Seen.BOOL)) {
            element = DType.BOOL;
        } else if (has(Seen.FLOAT, Seen.INFINITY)) {
            element = DType.F64;
        } else if (has(Seen.INTEGER, Seen.HUGE_INTEGER)) {
            element = missing && !has(Seen.HUGE_INTEGER) ? DType.F64 : DType.I64;
        } else {
            element = has(Seen.EMPTY) ? DType.STRING : DType.F64;
        }
        return Type.of(element, dims.stream().mapToInt(Integer::intValue).toArray());
    }
}
