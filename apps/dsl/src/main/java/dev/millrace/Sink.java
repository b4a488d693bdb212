package dev.millrace;

import dev.millrace.engine.data.Options;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.graph.Step;
import java.util.function.Function;

/** Where rows go, with its options. Each method gives a changed copy. See {@link Sinks}. */
public final class Sink {
    private final Options options;
    private final Function<Options, SinkStep> factory;

    Sink(Options options, Function<Options, SinkStep> factory) {
        this.options = options;
        this.factory = factory;
    }

    /** Sets any option that {@code write} takes in a pipeline file, such as {@code raw}. */
    public Sink option(String key, Object value) {
        return new Sink(options.with(key, value), factory);
    }

    /** Names the format, where a file's extension does not. */
    public Sink format(String format) {
        return option("format", format);
    }

    Step step() {
        return factory.apply(options);
    }
}
