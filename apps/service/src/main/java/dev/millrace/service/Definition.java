package dev.millrace.service;

import dev.millrace.service.watch.State;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is stored of a pipeline, apart from its state.
 *
 * @param yaml none for a pipeline from Java
 * @param memory none for the service's default
 * @param goal running, paused or finished
 * @param isNew whether the last checkpoint may be from an earlier version, so that state which does not fit is dropped
 * @param rejects the file that a finished pipeline named for its bad rows, as its text is not loaded again
 */
record Definition(
        int format,
        @Nullable String yaml,
        Map<String, String> parameters,
        @Nullable String memory,
        State goal,
        boolean isNew,
        @Nullable String rejects) {
    static final int FORMAT = 1;

    static Definition of(@Nullable String yaml, Map<String, String> parameters, @Nullable String memory) {
        return new Definition(FORMAT, yaml, parameters, memory, State.RUNNING, true, null);
    }

    Definition aimingAt(State next) {
        return new Definition(format, yaml, parameters, memory, next, isNew, null);
    }

    Definition finished(Optional<Path> named) {
        return new Definition(
                format,
                yaml,
                parameters,
                memory,
                State.FINISHED,
                isNew,
                named.map(Path::toString).orElse(null));
    }

    Definition settled() {
        return new Definition(format, yaml, parameters, memory, goal, false, rejects);
    }

    boolean hasTextOf(Definition other) {
        return Objects.equals(yaml, other.yaml) && parameters.equals(other.parameters);
    }
}
