package dev.millrace.yaml;

import dev.millrace.Sink;
import dev.millrace.Sinks;
import dev.millrace.Source;
import dev.millrace.Sources;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.graph.Connector;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes the sources and sinks that a step's options describe, as far as the file's location allows them. */
record Endpoints(Location location) {
    /** A source's or a sink's way to take an option. */
    private interface Setter<T> {
        T with(T target, String key, Object value);
    }

    Source source(Options options) {
        Optional<Connector> connector = connector(options);
        if (connector.isPresent()) {
            return withAll(Sources.connector(connector.get().name()), flat(options, connector.get()), Source::option);
        }
        if (options.has("generate")) {
            options.allow("generate", "index", "rate", "start");
            Source counter = withAll(Sources.generate(), options.without("generate"), Source::option);
            return withAll(counter, options.nested("generate"), Source::option);
        }
        if (!options.has("path")) {
            options.allow(withConnectors("path", "generate", "format", "schema"));
        }
        return file(options);
    }

    Source file(Options options) {
        return withAll(Sources.file(location.input(options.text("path"))), options.without("path"), Source::option);
    }

    Sink sink(Options options) {
        Optional<Connector> connector = connector(options);
        if (connector.isPresent()) {
            return withAll(Sinks.connector(connector.get().name()), flat(options, connector.get()), Sink::option);
        }
        if (options.flag("discard", false)) {
            options.allow("discard");
            return Sinks.discard();
        }
        if (!options.has("path")) {
            options.allow(withConnectors("path", "discard", "format"));
        }
        return withAll(Sinks.file(location.output(options.text("path"))), options.without("path"), Sink::option);
    }

    private static Optional<Connector> connector(Options options) {
        return options.has("path")
                ? Optional.empty()
                : Connector.all().stream()
                        .filter(connector -> options.has(connector.name()))
                        .findFirst();
    }

    private static List<String> withConnectors(String... keys) {
        return Stream.concat(Stream.of(keys), Connector.all().stream().map(Connector::name))
                .toList();
    }

    /** The options under a connector's name, together with those beside it. */
    private Options flat(Options options, Connector connector) {
        Options all = withAll(options.without(connector.name()), options.nested(connector.name()), Options::with);
        if (location instanceof Location.Confined) {
            connector.checkConfined(all);
        }
        return all;
    }

    private static <T> T withAll(T target, Options options, Setter<T> setter) {
        T changed = target;
        for (String key : options.keys()) {
            changed = setter.with(changed, key, options.value(key));
        }
        return changed;
    }
}
