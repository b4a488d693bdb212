package dev.millrace.operators.files;

import dev.millrace.engine.checkpoint.Commit;
import dev.millrace.engine.checkpoint.Saveable;
import dev.millrace.engine.checkpoint.StateReader;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Emitter;
import dev.millrace.engine.graph.Extent;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.io.Format;
import dev.millrace.engine.io.Input;
import dev.millrace.engine.io.ParallelDecoding;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** Reads a file, the files of a glob in name order, or standard input. */
public final class FileSource implements SourceStep {
    private static final List<String> OPTIONS = List.of("path", "format", "file_column", "finite", "follow");

    /** By the name that {@code file_column} gives. */
    private final Map<String, FileInput> inputs = new LinkedHashMap<>();

    private final Format.Decoder decoder;
    private final Schema schema;
    private final boolean finite;
    private final boolean follows;
    private final boolean replays;

    /** Finds the files and their schema. A {@code path} of {@code -} is standard input. */
    public FileSource(Options options) {
        follows = options.flag("follow", false);
        try {
            String path = options.text("path");
            if (path.equals("-")) {
                inputs.put(path, FileInput.standard());
            } else {
                Glob.expand(path).forEach((name, file) -> inputs.put(name, FileInput.of(file)));
            }
            if (follows && inputs.size() > 1) {
                throw new PipelineException("'follow' takes one file, but " + path + " matches " + inputs.size()
                        + "; read each, and merge them");
            }
            inputs.replaceAll((_, input) -> follows ? input.followed() : input);
            Formats.Named named = Formats.find(inputs.values().iterator().next().name(), options);
            options.allow(Stream.concat(OPTIONS.stream(), named.format().readOptions().stream())
                    .toList());
            for (FileInput input : inputs.values()) {
                if (inputs.size() > 1
                        && !named.format()
                                .readsAlike(
                                        named.name(),
                                        Formats.find(input.name(), options).name())) {
                    throw new PipelineException(path + " matches files of several formats, such as " + input.name());
                }
            }
            decoder = named.format().decoder(named.name(), List.copyOf(inputs.values()), options);
        } catch (IOException | UncheckedIOException | InvalidPathException problem) {
            throw new PipelineException("cannot read: " + Messages.reason(problem), problem);
        }
        String fileColumn = options.text("file_column", "");
        if (decoder.schema().has(fileColumn)) {
            throw new PipelineException(
                    "'file_column' must be a new name, but the input has a column " + Messages.quote(fileColumn));
        }
        schema = fileColumn.isEmpty() ? decoder.schema() : decoder.schema().with(fileColumn, Type.of(DType.STRING));
        replays = inputs.values().stream().allMatch(input -> input.pipe() == null);
        finite = options.flag("finite", inputs.values().stream().allMatch(Input::isRepeatable));
    }

    @Override
    public Schema schema(List<Schema> none) {
        return schema;
    }

    @Override
    public Extent extent(List<Extent> none) {
        return follows ? Extent.ENDLESS : finite ? Extent.FINITE : Extent.OPEN;
    }

    @Override
    public Map<String, String> doubtfulText() {
        return decoder.doubtfulText();
    }

    @Override
    public OptionalDouble sampleRate() {
        return decoder.sampleRate();
    }

    @Override
    public List<Path> files() {
        return inputs.values().stream().map(FileInput::path).toList();
    }

    @Override
    public String stateLayout(List<Schema> none) {
        return replays ? "files" : "";
    }

    private List<Fingerprint> fingerprints() {
        return inputs.values().stream().map(Fingerprint::new).toList();
    }

    /** A position is the start of a file, and holds the fingerprints of the files up to and with it. */
    @Override
    public Producer resumeAt(StateReader position) throws IOException {
        List<Fingerprint> files = fingerprints();
        int started = position.readInt();
        if (started > files.size()) {
            throw Fingerprint.changed(
                    "the checkpoint had come to file number " + started + ", but there are only " + files.size());
        }
        for (Fingerprint file : files.subList(0, started)) {
            file.check(position);
        }
        return out -> produce(out, files, started - 1);
    }

    @Override
    public void produce(Emitter out) throws IOException {
        produce(out, fingerprints(), 0);
    }

    private void produce(Emitter out, List<Fingerprint> files, int first) throws IOException {
        List<Map.Entry<String, FileInput>> all = List.copyOf(inputs.entrySet());
        try (ParallelDecoding lanes = new ParallelDecoding(out)) {
            for (int index = first; index < all.size(); index++) {
                FileInput input = all.get(index).getValue();
                List<Fingerprint> started = files.subList(0, index + 1);
                if (schema.size() > decoder.schema().size()) {
                    out.rows().constant(schema.size() - 1, all.get(index).getKey());
                }
                if (decoder instanceof Format.PieceDecoder pieces && input.isRepeatable()) {
                    lanes.add(fetch(pieces, input, out, lanes), () -> begin(started, out));
                } else {
                    lanes.sendAll();
                    begin(started, out);
                    input.named(_ -> {
                        decoder.read(input, out);
                        return out;
                    });
                    out.flush();
                }
            }
            lanes.sendAll();
        }
    }

    /** The rows of earlier files come before a failure. */
    private static ParallelDecoding.Piece fetch(
            Format.PieceDecoder decoder, Input input, Emitter out, ParallelDecoding lanes) throws IOException {
        try {
            return input.named(_ -> decoder.fetch(input, out));
        } catch (IOException problem) {
            lanes.sendAll();
            throw problem;
        }
    }

    /** Comes before the rows of the last of the files. */
    private void begin(List<Fingerprint> started, Emitter out) {
        if (started.size() > 1) {
            out.restartNumbering();
        }
        if (replays) {
            out.mark(position(started));
        }
    }

    private static Saveable position(List<Fingerprint> started) {
        return out -> {
            out.keep(started.size());
            for (Fingerprint file : started) {
                file.save(out);
            }
            return Commit.NONE;
        };
    }
}
