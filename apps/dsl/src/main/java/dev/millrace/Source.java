package dev.millrace;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.graph.Step;
import java.util.function.Function;

/** Where rows come from, with its options. Each method gives a changed copy. See {@link Sources}. */
public final class Source {
    private final Options options;
    private final Function<Options, SourceStep> factory;

    Source(Options options, Function<Options, SourceStep> factory) {
        this.options = options;
        this.factory = factory;
    }

    /** Sets any option that {@code read} takes in a pipeline file, such as {@code delimiter}. */
    public Source option(String key, Object value) {
        return new Source(options.with(key, value), factory);
    }

    /** Types the columns that the schema names. */
    public Source schema(Schema schema) {
        Source typed = this;
        for (String column : schema.names()) {
            typed = typed.column(column, schema.type(column).toString());
        }
        return typed;
    }

    /** Types one column, as in {@code column("x", "f32[256]")} or {@code column("t", "timestamp(ms)")}. */
    public Source column(String name, String type) {
        return option("schema", options.nested("schema").with(name, type).toMap());
    }

    /** Names the format, where a file's extension does not. */
    public Source format(String format) {
        return option("format", format);
    }

    /** Adds a string column that holds each file's name. */
    public Source fileColumn(String column) {
        return option("file_column", column);
    }

    /** Says that a Publisher or a pipe will end, so that output files are replaced and not added to. */
    public Source finite() {
        return option("finite", true);
    }

    Step step() {
        return factory.apply(options);
    }
}
