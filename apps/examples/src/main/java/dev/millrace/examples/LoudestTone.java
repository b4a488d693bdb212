package dev.millrace.examples;

import dev.millrace.Flow;
import dev.millrace.Frames;
import dev.millrace.Millrace;
import dev.millrace.Pipeline;
import dev.millrace.Sources;
import reactor.core.publisher.Flux;

/** Records in from a Flux and records out to one: the strongest frequency in each frame of two sensors. */
public final class LoudestTone {
    record Reading(String sensor, float accel) {}

    record Tone(String sensor, double hz) {}

    private LoudestTone() {}

    static Flux<Tone> tones(Millrace engine, Flux<Reading> readings) {
        Flow tones = Pipeline.named("loudest-tone")
                .read(Sources.from(readings, Reading.class))
                .frame(Frames.of("accel", 1000).by("sensor"))
                .map("hz", "argmax(power_spectrum(accel * hann(1000)))");
        return engine.flux(tones, Tone.class);
    }

    /** Two seconds at 1,000 samples a second, of a pump at 50 Hz and a fan at 120 Hz. */
    static Flux<Reading> simulated() {
        return Flux.range(0, 2000)
                .concatMap(i -> Flux.just(new Reading("pump", wave(50, i)), new Reading("fan", wave(120, i))));
    }

    private static float wave(int hz, int sample) {
        return (float) Math.sin(2 * Math.PI * hz * sample / 1000);
    }

    public static void main(String[] arguments) {
        try (var engine = Millrace.start()) {
            tones(engine, simulated()).doOnNext(System.out::println).blockLast();
        }
    }
}
