package dev.millrace.cli;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point, which turns failures into messages and exit codes. */
@Command(
        name = "millrace",
        description = "Runs streaming tensor pipelines.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Main.Version.class)
public final class Main {
    static final int FAILED = 1;
    static final int WRONG = 2;

    private static final List<Class<?>> COMMANDS = List.of(
            RunCommand.class,
            CheckCommand.class,
            ExplainCommand.class,
            DevicesCommand.class,
            DemoCommand.class,
            ServeCommand.class,
            SubmitCommand.class,
            ListCommand.class,
            TopCommand.class,
            TapCommand.class,
            StopCommand.class,
            ResumeCommand.class,
            CoordinatorCommand.class,
            WorkerCommand.class,
            SchemaCommand.class,
            CompletionCommand.class);

    private Main() {}

    public static void main(String[] arguments) {
        Interruption.exit(execute(arguments));
    }

    static int execute(String... arguments) {
        // Reading every command's options would take longer than a small run.
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> arguments.length > 0 && nameOf(command).equals(arguments[0]))
                .toList();
        return parser(named.isEmpty() ? COMMANDS : named)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, _, _) -> report(failure))
                .execute(arguments);
    }

    static CommandLine parser() {
        return parser(COMMANDS);
    }

    private static CommandLine parser(List<Class<?>> commands) {
        CommandLine parser = new CommandLine(new Main());
        commands.forEach(parser::addSubcommand);
        return parser;
    }

    private static String nameOf(Class<?> command) {
        return requireNonNull(command.getAnnotation(Command.class)).name();
    }

    private static int report(Exception failure) {
        if (failure instanceof PipelineException || failure instanceof RunException) {
            System.err.println("millrace: " + failure.getMessage());
        } else {
            System.err.println("millrace: an internal error, which is not your pipeline's fault:");
            failure.printStackTrace(System.err);
        }
        return failure instanceof PipelineException ? WRONG : FAILED;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "millrace "
                        + Objects.requireNonNullElse(
                                requireNonNull(Main.class.getPackage()).getImplementationVersion(), "(unpackaged)")
            };
        }
    }
}
