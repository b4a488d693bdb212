package dev.millrace.operators.core;

import dev.millrace.engine.checkpoint.StateReader;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.graph.Emitter;
import dev.millrace.engine.graph.Extent;
import dev.millrace.engine.graph.SourceStep;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/** A source, with the settings of {@code read} that the runtime carries out for any source. */
public record ReadStep(SourceStep source, Optional<Duration> idleAfter, Optional<String> index) implements SourceStep {
    @Override
    public Schema schema(List<Schema> inputs) {
        Schema read = source.schema(inputs);
        return index.map(name -> read.withNew("index", name, Type.of(DType.I64)))
                .orElse(read);
    }

    @Override
    public Extent extent(List<Extent> inputs) {
        return source.extent(inputs);
    }

    @Override
    public void produce(Emitter out) throws IOException, InterruptedException {
        source.produce(out);
    }

    @Override
    public String stateLayout(List<Schema> none) {
        return source.stateLayout(none);
    }

    @Override
    public Producer resumeAt(StateReader position) throws IOException {
        return source.resumeAt(position);
    }

    @Override
    public List<Path> files() {
        return source.files();
    }

    @Override
    public Map<String, String> doubtfulText() {
        return source.doubtfulText();
    }

    @Override
    public OptionalDouble sampleRate() {
        return source.sampleRate();
    }

    @Override
    public boolean isNumbered() {
        return index.isPresent();
    }
}
