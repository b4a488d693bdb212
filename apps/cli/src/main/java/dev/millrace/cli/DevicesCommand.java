package dev.millrace.cli;

import dev.millrace.Millrace;
import picocli.CommandLine.Command;

@Command(name = "devices", description = "Lists the devices with their measured rates, and why any is unusable.")
final class DevicesCommand implements Runnable {
    @Override
    public void run() {
        try (Millrace engine = Millrace.start()) {
            System.out.print(engine.describeDevices());
        }
    }
}
