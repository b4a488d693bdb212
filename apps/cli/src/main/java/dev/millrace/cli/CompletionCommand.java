package dev.millrace.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(name = "completion", description = "Prints tab completion for bash and zsh: source <(millrace completion)")
final class CompletionCommand implements Runnable {
    @Override
    public void run() {
        System.out.print(AutoComplete.bash("millrace", Main.parser()));
    }
}
