package dev.millrace.service;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.plan.Plan;
import dev.millrace.engine.plan.Stage;
import dev.millrace.service.web.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which pipeline writes which file, so that two cannot spoil each other's output. */
final class Claims {
    private final Map<Path, String> owners = new HashMap<>();

    /** Adds a plan's outputs to those that a pipeline has, or refuses all of them. */
    synchronized void add(String pipeline, Plan plan) throws IOException {
        Set<Path> files = outputs(plan);
        for (Path file : files) {
            if (!owners.getOrDefault(file, pipeline).equals(pipeline)) {
                throw Refusal.conflict(file.getFileName() + " is written by the pipeline "
                        + Messages.quote(requireNonNull(owners.get(file))) + "; choose another name");
            }
        }
        files.forEach(file -> owners.put(file, pipeline));
    }

    /** Gives up all of a pipeline's files but those of a plan. */
    synchronized void retain(String pipeline, @Nullable Plan plan) throws IOException {
        Set<Path> kept = plan == null ? Set.of() : outputs(plan);
        owners.entrySet().removeIf(claim -> claim.getValue().equals(pipeline) && !kept.contains(claim.getKey()));
    }

    private static Set<Path> outputs(Plan plan) throws IOException {
        List<Path> named = new ArrayList<>();
        if (plan.rejects() != null) {
            named.addAll(plan.rejects().files());
        }
        for (Stage stage : plan.stages()) {
            if (stage.step() instanceof SinkStep sink) {
                named.addAll(sink.files());
            }
        }
        Set<Path> real = new HashSet<>();
        for (Path file : named) {
            if (Files.isRegularFile(file) || !Files.exists(file)) {
                real.add(file.toFile().getCanonicalFile().toPath());
            }
        }
        return real;
    }
}
