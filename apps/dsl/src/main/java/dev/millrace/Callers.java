package dev.millrace;

import dev.millrace.engine.error.Origin;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.expr.Expr;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the line of the user's Java that is building a step. */
final class Callers {
    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    private static final List<String> SOURCE_ROOTS = List.of("src/main/java", "src/test/java", ".");

    private Callers() {}

    static Origin origin() {
        return WALKER.walk(frames -> frames.filter(frame -> isUsers(frame.getDeclaringClass()))
                        .findFirst())
                .map(frame -> new Origin(
                        Objects.requireNonNullElse(frame.getFileName(), frame.getClassName()),
                        frame.getLineNumber(),
                        () -> quote(frame)))
                .orElse(new Origin("Java", 0, () -> ""));
    }

    /** Parses an expression that is not yet part of a step, and points a mistake at the line that gave it. */
    static Expr parse(String expression) {
        try {
            return Expr.parse(expression);
        } catch (PipelineException problem) {
            throw problem.at(origin(), "");
        }
    }

    private static boolean isUsers(Class<?> type) {
        Class<?> host = type.getNestHost();
        return !Set.of(
                                Callers.class,
                                Pipeline.class,
                                Flow.class,
                                Millrace.class,
                                RowFunction.class,
                                Windows.class,
                                Rolling.class,
                                Lookup.class)
                        .contains(host)
                && !host.getModule().equals(Object.class.getModule());
    }

    /** The source is at hand for a single-file program, and for one that runs in its project's directory. */
    private static String quote(StackWalker.StackFrame frame) {
        Class<?> type = frame.getDeclaringClass();
        CodeSource code = type.getProtectionDomain().getCodeSource();
        Stream<Path> single = Stream.ofNullable(code == null ? null : code.getLocation())
                .map(URL::toString)
                .filter(url -> url.matches("file:.*\\.java"))
                .map(url -> Path.of(URI.create(url)));
        Stream<Path> inProject = SOURCE_ROOTS.stream()
                .map(root ->
                        Path.of(root, type.getPackageName().replace('.', '/'), String.valueOf(frame.getFileName())));
        return Stream.concat(single, inProject)
                .filter(Files::isRegularFile)
                .findFirst()
                .map(file -> {
                    try (Stream<String> lines = Files.lines(file)) {
                        return lines.skip(Math.max(0, frame.getLineNumber() - 1))
                                .findFirst()
                                .orElse("");
                    } catch (IOException | UncheckedIOException _) {
                        return "";
                    }
                })
                .orElse("");
    }
}
