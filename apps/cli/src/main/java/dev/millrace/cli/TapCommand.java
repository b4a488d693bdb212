package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "tap", description = "Prints a sample of a step's rows as JSON Lines.")
final class TapCommand implements Runnable {
    private static final String DATA = "data: ";

    @Parameters(index = "0", paramLabel = "NAME", description = "The pipeline.")
    String name = "";

    @Parameters(
            index = "1",
            paramLabel = "STEP",
            arity = "0..1",
            description = "A step's id, or its kind and ordinal, such as map#2; by default the last.")
    String step = "";

    @Option(names = "--rate", paramLabel = "N", description = "The most rows a second; by default ${DEFAULT-VALUE}.")
    int rate = 100;

    @Option(names = "--limit", paramLabel = "N", description = "Ends after this many rows.")
    long limit = Long.MAX_VALUE;

    @Mixin
    Client client = new Client();

    @Override
    public void run() {
        client.exchange(
                "GET",
                Client.pipeline(name) + "/tap?rows=" + rate + "&step=" + Client.encode(step),
                new byte[0],
                this::print);
    }

    private long print(InputStream events) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(events, UTF_8));
        long printed = 0;
        while (printed < limit && !System.out.checkError()) {
            String line = lines.readLine();
            if (line == null) {
                break;
            }
            if (line.startsWith(DATA)) {
                System.out.writeBytes((line.substring(DATA.length()) + "\n").getBytes(UTF_8));
                printed++;
            }
        }
        return printed;
    }
}
