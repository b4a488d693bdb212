package dev.millrace.yaml;

import dev.millrace.Flow;
import dev.millrace.Pipeline;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.graph.Vertex;
import dev.millrace.operators.files.Root;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Loads pipelines from YAML. Data paths are relative to the working directory, and other files to the one that names them. */
public final class PipelineFile {
    private PipelineFile() {}

    public static Pipeline load(Path file) {
        return load(file, Map.of());
    }

    /** The given values override the file's {@code params}. */
    public static Pipeline load(Path file, Map<String, String> parameters) {
        return load(new Location.OnDisk(file), parameters);
    }

    /** The name that a file gives its pipeline, or else its own, with no step looked at. */
    public static String nameOf(Path file, Map<String, String> parameters) {
        return name(new FileScope(new Location.OnDisk(file), parameters));
    }

    /** Loads from the class path, by a name such as {@code pipelines/watch.yaml}. */
    public static Pipeline loadResource(String resource, Map<String, String> parameters) {
        return load(onClassPath(resource), parameters);
    }

    /**
     * Loads text that comes from someone else, under a name of the caller's choosing. Its paths are relative to the root
     * and may not leave it, and it has no environment and no standard streams.
     */
    public static Pipeline loadConfined(String name, String text, Map<String, String> parameters, Root root) {
        Location location = new Location.Confined(root, root.directory().resolve(name + ".yaml"), text);
        Pipeline pipeline = load(new FileScope(location, parameters), name);
        // A kind of step that did not ask before it opened a file must not get to run.
        location.allow(pipeline.graph().madeFrom());
        for (Vertex vertex : pipeline.graph().vertices()) {
            if (vertex.step() instanceof SourceStep source) {
                location.allow(source.files());
            } else if (vertex.step() instanceof SinkStep sink) {
                location.allow(sink.files());
            }
        }
        return pipeline;
    }

    /** Adds a file's steps after a flow, as {@code include} does, and gives the rows of the last one. */
    public static Flow include(Flow input, Path file, Map<String, String> parameters) {
        return include(input, new Location.OnDisk(file), parameters);
    }

    /** As {@link #include}, from the class path. */
    public static Flow includeResource(Flow input, String resource, Map<String, String> parameters) {
        return include(input, onClassPath(resource), parameters);
    }

    private static Flow include(Flow input, Location location, Map<String, String> parameters) {
        return new StepList(new FileScope(location, parameters, "", "", 1), input.pipeline(), new HashMap<>())
                .include(input);
    }

    private static Location onClassPath(String resource) {
        ClassLoader loader = Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), PipelineFile.class.getClassLoader());
        return new Location.OnClassPath(loader, resource.replaceFirst("^/", ""));
    }

    private static Pipeline load(Location location, Map<String, String> parameters) {
        FileScope file = new FileScope(location, parameters);
        return load(file, name(file));
    }

    private static String name(FileScope file) {
        return file.text("name")
                .orElse(file.location.toString().replaceFirst(".*/", "").replaceFirst("\\.ya?ml$", ""));
    }

    private static Pipeline load(FileScope file, String name) {
        Pipeline pipeline = Pipeline.named(name);
        file.item("rejects")
                .ifPresent(item -> item.check(() -> pipeline.rejects(Path.of(file.location.output(file.text(item))))));
        new StepList(file, pipeline, new HashMap<>()).build(null);
        return pipeline;
    }
}
