package dev.millrace;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import reactor.core.publisher.Flux;

/** Random timed rows, and engines to run them on. */
final class Events {
    /** Values are whole numbers, so that every order of adding them up gives one result. */
    record Event(Instant at, String key, int id, double value, String note) {
        long time() {
            return at.toEpochMilli();
        }
    }

    final Random random;
    final int disorderMs;

    Events(int seed) {
        random = new Random(seed);
        disorderMs = random.nextInt(3) * random.nextInt(40);
    }

    /** Some streams are long, with keys that come and go, so that state is swept many times. */
    List<Event> next() {
        boolean longOne = random.nextInt(6) == 0;
        int keys = random.nextInt(1, 12);
        long now = -random.nextInt(300);
        List<Event> events = new ArrayList<>();
        for (int id = 0, count = longOne ? 9000 : random.nextInt(200); id < count; id++) {
            now += random.nextInt(20) == 0 ? random.nextInt(60) : random.nextInt(3);
            events.add(new Event(
                    Instant.ofEpochMilli(now - random.nextInt(disorderMs + 1)),
                    "key number " + (random.nextInt(keys) + (longOne ? id / 2 : 0)),
                    id,
                    random.nextInt(8) == 0 ? Double.NaN : random.nextInt(-50, 50),
                    random.nextInt(4) == 0 ? "" : "note " + id));
        }
        return events;
    }

    /** With or without a delay, which must make no difference. */
    Flow read(Pipeline pipeline, List<Event> events) {
        Source source = Sources.from(Flux.fromIterable(events), Event.class).finite();
        return pipeline.read(
                random.nextInt(4) == 0 ? source.time("at") : source.time("at", Duration.ofMillis(disorderMs)));
    }

    Flow read(List<Event> events) {
        return read(Pipeline.named("events"), events);
    }

    /** Runs on a random number of lanes with a random batch size, and checks that every buffer came back. */
    <T> List<T> run(Flow flow, Class<T> type) {
        try (Millrace engine =
                Engines.with(random.nextInt(1, 5), random.nextBoolean() ? random.nextInt(1, 30) : 1000)) {
            List<T> rows = engine.flux(flow, type).collectList().block(Engines.PATIENCE);
            assertThat(engine.run(flow.write(Sinks.discard()).pipeline())
                            .await()
                            .memoryBytes())
                    .isZero();
            return rows;
        }
    }

    static double[] values(List<Event> events) {
        return events.stream()
                .mapToDouble(Event::value)
                .filter(value -> !Double.isNaN(value))
                .toArray();
    }

    /** Times the count squared, which makes it a whole number. */
    static double scaledVariance(double[] values) {
        double sum = Arrays.stream(values).sum();
        return values.length == 0
                ? Double.NaN
                : values.length
                                * Arrays.stream(values)
                                        .map(value -> value * value)
                                        .sum()
                        - sum * sum;
    }
}
