package dev.millrace.yaml;

import static java.util.Objects.requireNonNull;

import dev.millrace.Flow;
import dev.millrace.Pipeline;
import dev.millrace.engine.batch.StepLabel;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.nio.file.InvalidPathException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one file's steps in order, and connects each to those that it names or to the one above it. */
final class StepList {
    private static final List<String> COMMON_KEYS = List.of("id", "from", "device", "colocate");

    private final FileScope file;
    private final Pipeline pipeline;

    /** By full id, for all files of the pipeline. */
    private final Map<String, Flow> named;

    StepList(FileScope file, Pipeline pipeline, Map<String, Flow> named) {
        this.file = file;
        this.pipeline = pipeline;
        this.named = named;
    }

    Flow include(@Nullable Flow input) {
        file.item("rejects").ifPresent(item -> {
            throw item.mistake("only the outermost file says where rejects go");
        });
        return pipeline.scoped(() -> build(input));
    }

    /** Gives the rows of the last step. */
    Flow build(@Nullable Flow input) {
        file.entries("constants")
                .forEach((name, item) -> pipeline.at(new StepLabel("", item.origin()), () -> {
                    item.check(() -> file.location.sibling(file.text(item))).defineConstant(pipeline, name);
                    return pipeline;
                }));
        Flow above = input;
        for (Item step : file.steps()) {
            above = add(step, above);
        }
        return requireNonNull(above);
    }

    private Flow add(Item step, @Nullable Flow above) {
        Map<String, Item> keys = step.map(
                Stream.concat(StepKinds.NAMES.stream(), COMMON_KEYS.stream()).toList());
        String kind = kind(step, keys.keySet());
        Item written = requireNonNull(keys.get(kind));
        String id = Optional.ofNullable(keys.get("id"))
                .map(item -> file.prefix + file.text(item))
                .orElse("");
        String device = Optional.ofNullable(keys.get("device")).map(file::text).orElse(file.device);
        try {
            Item body = written.withKeys(file.parameters::expand);
            List<Flow> inputs = inputs(keys.get("from"), kind.equals("read") ? null : above);
            Flow result;
            if (kind.equals("include")) {
                result = include(body, inputs, device);
            } else {
                result = pipeline.at(
                        new StepLabel(id, body.origin()), () -> new StepKinds(kind, body, file).add(pipeline, inputs));
                if (!device.isEmpty()) {
                    result.on(device);
                }
            }
            Optional.ofNullable(keys.get("colocate")).ifPresent(other -> result.colocate(fullId(file.text(other))));
            if (!id.isEmpty() && named.put(id, result) != null) {
                throw new PipelineException("the id " + Messages.quote(id) + " is already taken");
            }
            return result;
        } catch (PipelineException problem) {
            throw new StepLabel(id.isEmpty() ? kind : id, written.origin()).mistake(problem);
        } catch (InvalidPathException problem) {
            throw written.mistake(String.valueOf(problem.getMessage()));
        }
    }

    private static String kind(Item step, Set<String> keys) {
        List<String> kinds = keys.stream().filter(StepKinds.NAMES::contains).toList();
        if (kinds.isEmpty()) {
            throw step.mistake("a step needs one of " + Messages.list(StepKinds.NAMES));
        }
        if (kinds.size() > 1) {
            throw step.mistake(
                    "a step does one thing, but this one has " + String.join(" and ", kinds) + "; start each with '-'");
        }
        return kinds.getFirst();
    }

    private List<Flow> inputs(@Nullable Item from, @Nullable Flow above) {
        if (from == null) {
            return above == null ? List.of() : List.of(above);
        }
        List<Item> ids = from.content() instanceof List ? from.list() : List.of(from);
        return ids.stream().map(id -> flow(file.text(id), from)).toList();
    }

    private Flow flow(String id, Item from) {
        Flow flow = named.get(fullId(id));
        if (flow == null) {
            throw Messages.unknown("id among the steps above:", id, new TreeSet<>(named.keySet()))
                    .near(from.origin());
        }
        return flow;
    }

    /** An id is looked for in this file first, and then in the whole pipeline. One that is in neither yet is this file's. */
    private String fullId(String id) {
        return named.containsKey(id) && !named.containsKey(file.prefix + id) ? id : file.prefix + id;
    }

    private Flow include(Item body, List<Flow> inputs, String device) {
        Options options = body.options("path", file.parameters::expand);
        options.allow("path", "prefix", "device", "params");
        if (inputs.size() > 1) {
            throw new PipelineException("include takes one input, not " + inputs.size());
        }
        Options params = options.nested("params");
        FileScope inner = new FileScope(
                file.location.sibling(options.text("path")),
                params.keys().stream().collect(Collectors.toMap(key -> key, params::text)),
                file.prefix + (options.has("prefix") ? options.text("prefix") + "." : ""),
                options.text("device", device),
                file.depth + 1);
        return new StepList(inner, pipeline, named).include(inputs.isEmpty() ? null : inputs.getFirst());
    }
}
