package dev.millrace.operators.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.checkpoint.Commit;
import dev.millrace.engine.checkpoint.OutputState;
import dev.millrace.engine.checkpoint.StateWriter;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Extent;
import dev.millrace.engine.graph.Output;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.graph.StepContext;
import dev.millrace.engine.io.Format;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Writes a file or standard output. A finite stream replaces the file when the run succeeds; any other adds to it. */
public final class FileSink implements SinkStep {
    private final Options options;
    private final OutputTarget target;
    private final Formats.Named named;

    /** A {@code path} of {@code -} is standard output, by default as CSV. */
    public FileSink(Options options) {
        this.options = options;
        target = new OutputTarget(options.text("path"));
        named = Formats.find(target.name().equals("-") ? ".csv" : target.name(), options);
        options.allow(Stream.concat(Stream.of("path", "format"), named.format().writeOptions().stream())
                .toList());
    }

    @Override
    public Schema schema(List<Schema> inputs) {
        Schema written = inputs.getFirst().visible();
        named.format().encoder(named.name(), written, options).close();
        return written;
    }

    @Override
    public Extent extent(List<Extent> inputs) {
        if (inputs.getFirst() == Extent.ENDLESS && !named.format().appends()) {
            throw new PipelineException("an endless stream cannot be written as " + named.name()
                    + ", which is whole only at its end; add a limit, or write csv or jsonl");
        }
        return inputs.getFirst();
    }

    @Override
    public List<Path> files() {
        return List.of(target.path());
    }

    @Override
    public String stateLayout(List<Schema> inputs) {
        Schema written = inputs.getFirst().visible();
        boolean appends = named.format().appends();
        Format.Encoder encoder = named.format().encoder(named.name(), written, options);
        String columns = appends ? new String(encoder.header(), UTF_8).strip() : written.layout();
        encoder.close();
        return appends && !target.isFile() ? "" : (named.name() + " in " + target.name() + " " + columns).strip();
    }

    @Override
    public Output<Batch> open(Schema schema, Extent extent) throws IOException {
        return open(schema, extent, Optional.empty());
    }

    @Override
    public Output<Batch> open(Schema schema, Extent extent, OutputState state) throws IOException {
        return open(schema, extent, Optional.of(state));
    }

    private Output<Batch> open(Schema schema, Extent extent, Optional<OutputState> state) throws IOException {
        Format.Encoder encoder = named.format().encoder(named.name(), schema, options);
        state.flatMap(OutputState::saved).ifPresent(encoder::persist);
        return new FileOutput<>(
                Destination.open(target, encoder.header(), named.format().appends(), extent, state)) {
            private Optional<ParallelEncoding> lanes = Optional.empty();

            @Override
            public void start(StepContext context) {
                lanes = named.format().appends() ? Optional.of(new ParallelEncoding(context, encoder)) : lanes;
            }

            @Override
            void encode(Batch batch, OutputStream out) throws IOException {
                if (lanes.isPresent() && lanes.get().suits(batch)) {
                    lanes.get().write(batch, out);
                } else {
                    encoder.write(batch, out);
                }
            }

            @Override
            public Commit save(StateWriter out) throws IOException {
                encoder.persist(out);
                return super.save(out);
            }

            @Override
            byte[] finish() throws IOException {
                encoder.finish(destination.stream());
                return encoder.header();
            }

            @Override
            public void close() throws IOException {
                encoder.close();
                super.close();
            }
        };
    }
}
