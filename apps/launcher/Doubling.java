// The launcher runs this once after a build, to record the classes of the compiler and of a Flux of records.
import dev.millrace.*;
import reactor.core.publisher.Flux;

record Reading(double value) {}

void main() {
    Flow doubled = Pipeline.named("doubling")
            .read(Sources.from(Flux.range(0, 3).map(i -> new Reading(i)), Reading.class))
            .map("value", "2 * value");
    try (var engine = Millrace.start()) {
        engine.flux(doubled, Reading.class).blockLast();
    }
}
