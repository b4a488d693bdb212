package dev.millrace.cli;

import static java.util.Objects.requireNonNull;

import dev.millrace.Pipeline;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A single Java file that has either a {@code pipeline} method, which gives the pipeline, or a {@code main}. */
final class JavaProgram {
    private final Path file;
    private final List<Class<?>> classes;

    private JavaProgram(Path file, List<Class<?>> classes) {
        this.file = file;
        this.classes = classes;
    }

    static JavaProgram compile(Path file) {
        return new JavaProgram(file, SourceLoader.load(file));
    }

    boolean hasPipeline() {
        return find("pipeline").isPresent();
    }

    /** The method may take the parameters as a {@code Map<String, String>}. */
    Pipeline pipeline(Map<String, String> parameters) {
        Method method = find("pipeline")
                .orElseThrow(() ->
                        new PipelineException(file + " needs a method 'static Pipeline pipeline()' for this command"));
        if (invoke(method, Map.class, parameters, parameters, PipelineException::new) instanceof Pipeline pipeline) {
            return pipeline;
        }
        throw new PipelineException(file + ": pipeline() must return a Pipeline");
    }

    /** The parameters become arguments of the form {@code NAME=VALUE}. */
    void runMain(Map<String, String> parameters) {
        Method main = find("main")
                .orElseThrow(
                        () -> new PipelineException(file + " needs a method 'static Pipeline pipeline()', or a main"));
        invoke(
                main,
                String[].class,
                parameters.entrySet().stream().map(Object::toString).toArray(String[]::new),
                parameters,
                RunException::new);
    }

    private Optional<Method> find(String name) {
        return classes.stream()
                .flatMap(type -> Stream.of(type.getDeclaredMethods()))
                .filter(method -> method.getName().equals(name) && method.getParameterCount() <= 1)
                .findFirst();
    }

    private @Nullable Object invoke(
            Method method,
            Class<?> argumentType,
            Object argument,
            Map<String, String> parameters,
            Function<String, RuntimeException> failure) {
        boolean takesArgument = method.getParameterCount() == 1;
        if (takesArgument ? method.getParameterTypes()[0] != argumentType : !parameters.isEmpty()) {
            throw new PipelineException(file + ": to take parameters, " + method.getName() + " needs one argument, a "
                    + argumentType.getSimpleName());
        }
        try {
            method.setAccessible(true);
            return method.invoke(
                    Modifier.isStatic(method.getModifiers()) ? null : instantiate(method.getDeclaringClass()),
                    takesArgument ? new Object[] {argument} : new Object[0]);
        } catch (InvocationTargetException | ExceptionInInitializerError wrapper) {
            Throwable thrown = requireNonNull(wrapper.getCause());
            throw thrown instanceof PipelineException || thrown instanceof RunException
                    ? (RuntimeException) thrown
                    : failure.apply(place(thrown) + ": " + thrown);
        } catch (ReflectiveOperationException problem) {
            throw new PipelineException(
                    file + ": " + method.getName()
                            + " must be static, or its class needs a constructor without arguments",
                    problem);
        }
    }

    private static Object instantiate(Class<?> type) throws ReflectiveOperationException {
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        return constructor.newInstance();
    }

    private String place(Throwable thrown) {
        String name = String.valueOf(file.getFileName());
        return Stream.of(thrown.getStackTrace())
                .filter(frame -> name.equals(frame.getFileName()))
                .findFirst()
                .map(frame -> name + ":" + frame.getLineNumber())
                .orElse(name);
    }
}
