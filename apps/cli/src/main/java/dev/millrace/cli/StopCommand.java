package dev.millrace.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "stop", description = "Pauses a pipeline in the service, with a checkpoint.")
final class StopCommand implements Runnable {
    @Parameters(paramLabel = "NAME", description = "The pipeline.")
    String name = "";

    @Option(names = "--delete", description = "Also removes it, with its state and the rows that it has not read.")
    boolean deletes;

    @Mixin
    Client client = new Client();

    @Override
    public void run() {
        if (deletes) {
            client.call("DELETE", Client.pipeline(name));
            System.out.println(name + " is deleted");
        } else {
            System.out.println(Listing.brief(client.call("POST", Client.pipeline(name) + "/pause")));
        }
    }
}
