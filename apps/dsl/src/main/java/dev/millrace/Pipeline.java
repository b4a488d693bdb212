package dev.millrace;

import dev.millrace.engine.batch.BadRow;
import dev.millrace.engine.batch.StepLabel;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.Origin;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Derivation;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.Recipe;
import dev.millrace.engine.graph.RejectSink;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.graph.Step;
import dev.millrace.engine.graph.Vertex;
import dev.millrace.operators.files.RejectFile;
import dev.millrace.operators.files.binary.NpyFormat;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * A graph of steps under construction. Each step is checked as it is added, and a mistake throws a {@link
 * PipelineException} that names the line. A pipeline is built by one thread, and can then be run any number of times.
 */
public final class Pipeline {
    private final String name;
    private final List<Vertex> vertices = new ArrayList<>();
    private final Map<String, Integer> stepsOfKind = new HashMap<>();
    private final Set<String> ids = new HashSet<>();
    private final List<Path> madeFrom = new ArrayList<>();
    private final IdentityHashMap<Step, Derivation> derivations = new IdentityHashMap<>();
    private final DoubtfulText doubtfulText = new DoubtfulText();
    private Map<String, Tensor> constants = Map.of();
    private @Nullable RejectSink rejects;
    private @Nullable StepLabel site;

    private Pipeline(String name) {
        this.name = name;
    }

    public static Pipeline named(String name) {
        return new Pipeline(name);
    }

    public String name() {
        return name;
    }

    public Flow read(Source source) {
        return addAll("read", source::steps, List.of());
    }

    /** Names an array for the expressions of the steps added from now on. */
    public Pipeline constant(String constant, Tensor value) {
        Map<String, Tensor> more = new HashMap<>(constants);
        more.put(constant, value);
        constants = Map.copyOf(more);
        return this;
    }

    /** Keeps sinks from replacing these files. */
    void protect(List<Path> files) {
        madeFrom.addAll(files);
    }

    /** Names the whole array of an npy file. */
    public Pipeline constant(String constant, Path npy) {
        madeFrom.add(npy);
        return constant(constant, npy.toString(), () -> Files.newInputStream(npy));
    }

    /** Names the whole array of an npy resource, such as {@code getClass().getResource("/weights.npy")}. */
    public Pipeline constant(String constant, @Nullable URL npy) {
        if (npy == null) {
            throw new PipelineException(
                            "the resource for the constant " + Messages.quote(constant) + " is not on the class path")
                    .at(origin(), "");
        }
        return constant(constant, npy.toString(), npy::openStream);
    }

    private Pipeline constant(String constant, String where, Callable<InputStream> npy) {
        try (InputStream in = npy.call()) {
            return constant(constant, NpyFormat.load(in));
        } catch (Exception problem) {
            throw new PipelineException(
                            "cannot read the constant " + Messages.quote(constant) + " from " + where + ": "
                                    + Messages.reason(problem),
                            problem)
                    .at(origin(), "");
        }
    }

    /** Sets bad rows aside in a JSON Lines file, where the first of them would otherwise stop the run. */
    public Pipeline rejects(Path file) {
        rejects = new RejectFile(file.toString());
        return this;
    }

    /**
     * Sets bad rows aside in a Flux, where the first of them would otherwise stop the run. Subscribe before the run
     * starts. The run waits for the subscriber's demand, and the Flux completes when the run ends.
     */
    public Flux<BadRow> rejects() {
        RejectFlux flux = new RejectFlux();
        rejects = flux;
        return flux.rows();
    }

    /**
     * For a front end with a text of its own, such as the pipeline file: the steps that are added meanwhile point at
     * that text and take the label's name, unless it is empty.
     */
    public <T> T at(StepLabel label, Supplier<T> build) {
        StepLabel outer = site;
        site = label;
        try {
            return build.get();
        } finally {
            site = outer;
        }
    }

    /** Builds part of the pipeline, and then forgets the constants that it named. */
    public <T> T scoped(Supplier<T> build) {
        Map<String, Tensor> outer = constants;
        try {
            return build.get();
        } finally {
            constants = outer;
        }
    }

    /** The steps so far, as plain data. */
    @SuppressWarnings("IdentityHashMapUsage") // Equal steps may come from different recipes.
    public Graph graph() {
        doubtfulText.refuseOrdering(vertices);
        return new Graph(name, vertices, rejects, List.copyOf(madeFrom), new IdentityHashMap<>(derivations));
    }

    /** A recipe's steps. How they were made is kept, so that a worker can make them again. */
    List<Step> derive(Recipe recipe, List<Schema> inputs) {
        List<Step> steps = recipe.steps(inputs, constants);
        for (int position = 0; position < steps.size(); position++) {
            derivations.put(steps.get(position), new Derivation(recipe, inputs, constants, position));
        }
        return steps;
    }

    /** Another pipeline, whose mistakes are blamed on the step that is being added to this one. */
    Pipeline aside(String kind) {
        Pipeline other = new Pipeline(name);
        other.site = new StepLabel(site == null || site.name().isEmpty() ? kind : site.name(), origin());
        return other;
    }

    Map<String, Tensor> constants() {
        return constants;
    }

    Vertex vertex(int position) {
        return vertices.get(position);
    }

    /** The sources whose rows reach a vertex. */
    List<SourceStep> sourcesOf(int position) {
        List<SourceStep> sources = new ArrayList<>();
        BitSet upstream = new BitSet();
        for (int at = position; at >= 0; at = upstream.previousSetBit(at - 1)) {
            vertices.get(at).inputs().forEach(upstream::set);
            if (vertices.get(at).step() instanceof SourceStep source) {
                sources.add(source);
            }
        }
        return sources;
    }

    Flow add(String kind, Supplier<Step> step, List<Flow> inputs) {
        return addAll(kind, () -> List.of(step.get()), inputs);
    }

    /** Adds steps in a row under one name, or none of them. */
    Flow addAll(String kind, Supplier<List<Step>> steps, List<Flow> inputs) {
        int first = vertices.size();
        int ordinal = stepsOfKind.getOrDefault(kind, 0) + 1;
        StepLabel label = new StepLabel(ordinal == 1 ? kind : kind + "#" + ordinal, origin());
        String id = site == null ? "" : site.name();
        StepLabel blamed = id.isEmpty() ? label : new StepLabel(id, label.origin());
        try {
            if (vertices.size() >= Graph.MAX_STEPS
                    || inputs.stream().anyMatch(input -> !input.pipeline().equals(this))) {
                throw new PipelineException(
                        vertices.size() >= Graph.MAX_STEPS
                                ? "a pipeline has at most " + Messages.count(Graph.MAX_STEPS, "step")
                                : "an input belongs to another pipeline");
            }
            for (Step step : steps.get()) {
                vertices.add(Vertex.of(
                        blamed,
                        step,
                        vertices.size() == first
                                ? inputs.stream().map(Flow::position).toList()
                                : List.of(vertices.size() - 1),
                        vertices));
            }
        } catch (PipelineException problem) {
            vertices.subList(first, vertices.size()).clear();
            throw blamed.mistake(problem);
        }
        stepsOfKind.put(kind, ordinal);
        Flow flow = new Flow(this, first, vertices.size() - 1, vertices.size() - 1);
        return id.isEmpty() ? flow : flow.as(id);
    }

    void claim(String id) {
        if (id.isEmpty() || !ids.add(id)) {
            throw new PipelineException("the id " + Messages.quote(id) + " is empty or already taken");
        }
    }

    void change(int position, UnaryOperator<Vertex> change) {
        try {
            vertices.set(position, change.apply(vertices.get(position)));
        } catch (PipelineException problem) {
            throw vertices.get(position).label().mistake(problem);
        }
    }

    private Origin origin() {
        return site == null ? Callers.origin() : site.origin();
    }
}
