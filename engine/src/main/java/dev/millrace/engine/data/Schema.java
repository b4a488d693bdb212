package dev.millrace.engine.data;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The named, typed columns of a stream, in order. */
public final class Schema {
    public static final int MAX_COLUMNS = 65_536;

    /** Starts the name of a column that the engine carries and users never see. */
    public static final String HIDDEN = "\0";

    /** The hidden column of a stream's event time, which so survives the column that it came from. */
    public static final String TIME = HIDDEN + "time";

    private final List<String> names;
    private final List<Type> types;
    private final Map<String, Integer> positions = new HashMap<>();

    /** Takes the columns in the map's order. */
    public Schema(SequencedMap<String, Type> columns) {
        if (columns.size() > MAX_COLUMNS) {
            throw new PipelineException("a stream has at most " + MAX_COLUMNS + " columns, not " + columns.size());
        }
        names = List.copyOf(columns.keySet());
        types = List.copyOf(columns.values());
        names.forEach(name -> positions.put(name, positions.size()));
    }

    public static Schema empty() {
        return new Schema(new LinkedHashMap<>());
    }

    public static Schema of(String name, Type type) {
        return empty().with(name, type);
    }

    /** A schema of one column, such as {@code Schema.of("x", "f32[256]")}. Add more with {@link #with}. */
    public static Schema of(String name, String type) {
        return of(name, Type.parse(type));
    }

    /** Adds a column at the end, or retypes one in its place. */
    public Schema with(String name, Type type) {
        SequencedMap<String, Type> columns = toMap();
        columns.put(name, type);
        return new Schema(columns);
    }

    public Schema with(String name, String type) {
        return with(name, Type.parse(type));
    }

    /** Adds a column whose name an option gave. */
    public Schema withNew(String option, String name, Type type) {
        if (has(name)) {
            throw new PipelineException(
                    "'" + option + "' adds a column " + Messages.quote(name) + ", but there is one already");
        }
        return with(name, type);
    }

    public Schema select(Collection<String> kept) {
        SequencedMap<String, Type> columns = new LinkedHashMap<>();
        for (String name : kept) {
            if (columns.put(name, type(name)) != null) {
                throw new PipelineException("the column " + Messages.quote(name) + " is named twice");
            }
        }
        return new Schema(columns);
    }

    /** The columns that are among the wanted ones, in this schema's order. */
    public Schema retain(Set<String> wanted) {
        return select(names.stream().filter(wanted::contains).toList());
    }

    public boolean isTimed() {
        return has(TIME);
    }

    /** This schema, unless it lacks the event time that something needs. */
    public Schema requireTime(String needer) {
        if (!isTimed()) {
            throw new PipelineException(needer + " needs event time; set 'time' on the source, or add a time step");
        }
        return this;
    }

    /** The columns that users see. */
    public Schema visible() {
        return select(names.stream().filter(name -> !name.startsWith(HIDDEN)).toList());
    }

    public int size() {
        return names.size();
    }

    public List<String> names() {
        return names;
    }

    public List<Type> types() {
        return types;
    }

    public boolean has(String name) {
        return positions.containsKey(name);
    }

    public int indexOf(String name) {
        Integer position = positions.get(name);
        if (position == null) {
            throw Messages.unknown("column", name, visible().names());
        }
        return position;
    }

    public int[] indexesOf(Collection<String> columns) {
        return columns.stream().mapToInt(this::indexOf).toArray();
    }

    public String name(int column) {
        return names.get(column);
    }

    public Type type(int column) {
        return types.get(column);
    }

    public Type type(String name) {
        return types.get(indexOf(name));
    }

    /** A modifiable copy. */
    public SequencedMap<String, Type> toMap() {
        SequencedMap<String, Type> columns = new LinkedHashMap<>();
        names.forEach(name -> columns.put(name, type(name)));
        return columns;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Schema schema && names.equals(schema.names) && types.equals(schema.types);
    }

    @Override
    public int hashCode() {
        return Objects.hash(names, types);
    }

    @Override
    public String toString() {
        return "{"
                + Messages.list(visible().names.stream()
                        .map(name -> Messages.shorten(name, 80) + ": " + type(name))
                        .toList())
                + "}";
    }

    /** Every column with its type, in full and hidden ones too, as a {@code stateLayout} needs them. */
    public String layout() {
        return names.stream()
                .map(name -> name.replace(HIDDEN, "") + ": " + type(name))
                .collect(Collectors.joining(", ", "{", "}"));
    }

    /** The columns of a {@code schema} option that names plain types. */
    public static Schema declared(Options types) {
        SequencedMap<String, Type> columns = new LinkedHashMap<>();
        types.keys().forEach(column -> columns.put(column, Type.parse(types.text(column))));
        return new Schema(columns);
    }
}
