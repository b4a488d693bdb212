package dev.millrace.cli;

import dev.millrace.Flow;
import dev.millrace.Frames;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Sources;
import java.util.Locale;
import picocli.CommandLine.Command;

/** Simulates a pump that speeds up and whose bearing then starts to ring, and watches its spectrum. */
@Command(name = "demo", description = "Runs a bundled pipeline on data that it makes itself.")
final class DemoCommand implements Runnable {
    private static final int RATE_HZ = 16_384;
    private static final int FRAME = 1024;
    private static final int FRAMES_PER_LINE = 320;
    private static final int LINES = 24;
    private static final int BANDS = 64;
    private static final String SHADES = " .:-=+*#%@";

    @SuppressWarnings("ArrayRecordComponent")
    record Moment(double seconds, float[] level, float ringing, boolean worn) {}

    private static Flow watchPump() {
        long frames = (long) LINES * FRAMES_PER_LINE;
        return Pipeline.named("pump-watch")
                .read(Sources.generate(frames * FRAME))
                .map("seconds", "(i + 1) / " + RATE_HZ)
                .map("turns", "seconds * (500 + 0.7 * seconds)")
                .map("shaft", "f32(turns - floor(turns)) * (2 * pi)")
                .map("wear", "f32(clip((seconds - 260) / 200, 0, 1)) ** 2")
                .map("noise", "f32((i % 65521) ** 2 * 40503 % 65521) / 65521 - 0.5")
                .map(
                        "accel",
                        "sin(shaft) + 0.3 * sin(2 * shaft) + 0.1 * sin(3 * shaft) + wear * sin(6 * shaft + 2 * sin(shaft)) + 0.03 * noise")
                .frame(Frames.of("accel", FRAME))
                .map(
                        "power",
                        "sum(reshape(power_spectrum(accel * hann(" + FRAME + "))[1:], [" + BANDS + ", -1]), axis=1)")
                .frame(Frames.of("power", 4).step(FRAMES_PER_LINE))
                .map("power", "mean(power, axis=0)")
                .map("level", "clip((log10(power) - 0.5) / 4.5, 0, 0.99)")
                .map("ringing", "sum(power[28:]) / sum(power)")
                .map("worn", "ringing > 0.02");
    }

    @Override
    public void run() {
        System.out.println(
                "A simulated pump speeds up, and then its bearing wears. Each line is the spectrum of its vibration.\n");
        System.out.printf(
                Locale.ROOT, " time  %-" + BANDS / 2 + "s%" + BANDS / 2 + "s  ringing%n", "0 Hz", RATE_HZ / 2 + " Hz");
        long startNs = System.nanoTime();
        try (Millrace engine = new PipelineOptions().startEngine()) {
            engine.flux(watchPump(), Moment.class).doOnNext(DemoCommand::draw).blockLast();
        }
        System.out.printf(
                Locale.ROOT,
                "%nSimulated and analysed %s samples in %.1f s. To go on, see apps/examples and 'millrace --help'.%n",
                Progress.brief((double) LINES * FRAMES_PER_LINE * FRAME),
                (System.nanoTime() - startNs) / 1e9);
    }

    private static void draw(Moment moment) {
        StringBuilder spectrum = new StringBuilder();
        for (float level : moment.level()) {
            spectrum.append(SHADES.charAt((int) (level * SHADES.length())));
        }
        System.out.printf(
                Locale.ROOT,
                "%4.0fs |%s| %5.1f%%%s%n",
                moment.seconds(),
                spectrum,
                100 * moment.ringing(),
                moment.worn() ? " WORN" : "");
    }
}
