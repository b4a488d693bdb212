package dev.millrace.service.ingest;

import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.io.Format;
import dev.millrace.engine.io.Input;
import dev.millrace.engine.io.Payload;
import dev.millrace.engine.plan.Stage;
import dev.millrace.operators.files.Formats;
import dev.millrace.service.web.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Turns the bodies that are posted to one input into rows of its schema. */
final class Uploads {
    private static final String IMAGE = "image";
    private static final List<String> TABLES = List.of("jsonl", "csv", "tsv", "arrow");
    private static final Map<String, String> FORMAT_OF_TYPE = Map.of(
            "application/x-ndjson", "jsonl",
            "application/jsonl", "jsonl",
            "application/json", "jsonl",
            "text/csv", "csv",
            "text/tab-separated-values", "tsv",
            "application/vnd.apache.arrow.stream", "arrow",
            "application/vnd.apache.arrow.file", "arrow",
            "image/png", IMAGE,
            "image/jpeg", IMAGE);

    /** What clients send when they were told nothing. */
    private static final Set<String> VAGUE_TYPES =
            Set.of("", "application/x-www-form-urlencoded", "application/octet-stream", "text/plain");

    private final Options options;
    private final String usualFormat;
    private final List<String> taken;
    private final Map<String, Format> formats = new ConcurrentHashMap<>();
    private final Schema schema;

    Uploads(Options options) {
        this.options = options;
        usualFormat = options.text("format", "jsonl");
        boolean takesImages = usualFormat.equals(IMAGE);
        taken = takesImages ? List.of(IMAGE) : TABLES;
        if (!taken.contains(usualFormat)) {
            throw Messages.unknown(
                    "format",
                    usualFormat,
                    Stream.concat(TABLES.stream(), Stream.of(IMAGE)).toList());
        }
        options.allow(
                Stream.concat(Stream.of("name", "format"), format(takesImages ? IMAGE : "csv").readOptions().stream())
                        .toList());
        if (takesImages ? !options.has("size") : options.nested("schema").keys().isEmpty()) {
            throw new PipelineException("no request can be looked at beforehand, so http needs "
                    + (takesImages ? "the images' 'size'" : "a 'schema' with every column"));
        }
        try {
            schema = format(taken.getFirst())
                    .decoder(taken.getFirst(), List.of(), options)
                    .schema();
        } catch (IOException problem) {
            throw new PipelineException(Messages.reason(problem), problem);
        }
    }

    Schema schema() {
        return schema;
    }

    private Format format(String name) {
        return formats.computeIfAbsent(
                name, _ -> Formats.find("", Options.NONE.with("format", name)).format());
    }

    String formatOf(String contentType) {
        String type = contentType.replaceFirst(";.*", "").strip().toLowerCase(Locale.ROOT);
        String format = VAGUE_TYPES.contains(type) ? usualFormat : FORMAT_OF_TYPE.getOrDefault(type, "");
        if (!taken.contains(format)) {
            throw Refusal.unsupported(
                    "this input does not take " + Messages.quote(type) + "; set Content-Type to one of "
                            + Messages.list(FORMAT_OF_TYPE.keySet().stream()
                                    .filter(known -> taken.contains(FORMAT_OF_TYPE.get(known)))
                                    .sorted()
                                    .toList()));
        }
        return format;
    }

    /** A body that is unreadable as a whole is refused. Its single bad rows go along with the good ones. */
    Parcel read(String name, String format, byte[] bytes, Stage stage) {
        // As in a file, the first rows of a CSV body show its decimal mark.
        Input body = new Payload(
                name,
                format.equals("jsonl") ? JsonDocuments.asLines(bytes) : bytes,
                format.equals("csv") || format.equals("tsv"),
                Gathering.MOST_BYTES);
        Gathering rows = null;
        try {
            Format.Decoder decoder = format(format).decoder(format, List.of(body), options);
            Schema given = decoder.schema();
            if (!Map.copyOf(given.toMap()).equals(schema.toMap())) {
                throw Refusal.invalid(
                        "the request has the columns " + given + ", but the pipeline's schema is " + schema);
            }
            rows = new Gathering(stage, given, bytes.length);
            decoder.read(body, rows);
            int[] order = given.indexesOf(schema.names());
            return new Parcel(
                    schema.names(),
                    rows.parts().stream()
                            .map(part -> new Outcome(part.good().viewColumns(order), part.gaps()))
                            .toList());
        } catch (IOException | UncheckedIOException | PipelineException | RunException problem) {
            if (rows != null && rows.isOverfull()) {
                throw Gathering.tooLarge();
            }
            if (problem instanceof CharacterCodingException) {
                throw Refusal.invalid(
                        "the body is not text in the source's encoding, which is UTF-8 unless it sets 'encoding'");
            }
            String reason = Messages.reason(problem).replace(name + ": ", "").replace(name, "it");
            throw Refusal.invalid("cannot read the request as " + format + ": " + reason);
        }
    }
}
