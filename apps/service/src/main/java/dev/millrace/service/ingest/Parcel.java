package dev.millrace.service.ingest;

import dev.millrace.engine.batch.BadRow;
import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.batch.StepLabel;
import dev.millrace.engine.checkpoint.StateReader;
import dev.millrace.engine.checkpoint.StateWriter;
import dev.millrace.engine.data.Options;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.graph.Emitter;
import dev.millrace.engine.io.Input;
import dev.millrace.engine.io.Payload;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.operators.files.text.JsonLinesEncoder;
import dev.millrace.operators.files.text.JsonLinesFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.IntStream;

/** The rows of one request, good and bad, as they wait in an inbox. */
record Parcel(List<String> columns, List<Outcome> parts) {
    byte[] toBytes() {
        return StateWriter.toBytes(out -> {
            out.keep(columns.size());
            columns.forEach(out::keep);
            out.keep(parts.stream().map(Outcome::good).toList(), Allocator.HEAP);
            for (Outcome part : parts) {
                out.keep(part.gaps().size());
                for (Outcome.Gap gap : part.gaps()) {
                    out.keep(gap.after());
                    out.keep(gap.row().position());
                    out.keep(gap.row().reason());
                    out.keep(gap.row().text());
                }
            }
        });
    }

    static Parcel of(byte[] bytes, StepLabel step) {
        StateReader in = StateReader.of(bytes);
        List<String> columns =
                IntStream.range(0, in.readInt()).mapToObj(_ -> in.readText()).toList();
        List<Outcome> parts = new ArrayList<>();
        for (Batch good : in.keep(List.of(), Allocator.HEAP)) {
            List<Outcome.Gap> gaps = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                int after = in.readInt();
                long position = in.readLong();
                gaps.add(new Outcome.Gap(
                        after,
                        new BadRow(step, in.readText(), good.places().prefix(), position, in.readText(), Map.of())));
            }
            parts.add(new Outcome(good, gaps));
        }
        return new Parcel(columns, parts);
    }

    /** Adds every row to a source's output, whose columns a replacement may have changed since the rows came. */
    void sendTo(Emitter out, Schema wanted) throws IOException {
        for (Outcome part : parts) {
            Batch good = part.good();
            Schema stored = schemaOf(good);
            out.flush();
            out.rows().place(good.places().prefix());
            int sent = 0;
            for (Outcome.Gap gap : part.gaps()) {
                send(good, sent, gap.after(), stored, wanted, out);
                sent = gap.after();
                out.reject(gap.row().position(), gap.row().reason(), gap.row().text());
            }
            send(good, sent, good.rows(), stored, wanted, out);
        }
    }

    private Schema schemaOf(Batch rows) {
        SequencedMap<String, Type> types = new LinkedHashMap<>();
        for (int column = 0; column < columns.size(); column++) {
            types.put(columns.get(column), rows.column(column).type());
        }
        return new Schema(types);
    }

    private static void send(Batch good, int from, int to, Schema stored, Schema wanted, Emitter out)
            throws IOException {
        if (stored.equals(wanted)) {
            copy(good, from, to, out);
        } else if (from < to) {
            convert(good.view(from, to - from), stored, wanted, out);
        }
    }

    private static void copy(Batch rows, int from, int to, Emitter out) {
        for (int row = from, count; row < to; row += count) {
            long position = rows.places().position(row);
            count = Math.min(out.rows().room(), to - row);
            // Positions only rise, so they are consecutive if the last one is in its place.
            count = rows.places().position(row + count - 1) == position + count - 1 ? count : 1;
            for (int column = 0; column < rows.columns().size(); column++) {
                out.rows()
                        .column(column)
                        .copy(rows.column(column), row, count, out.rows().rows());
            }
            out.endRows(count, position);
        }
    }

    /** Through JSON Lines, whose reader rejects with a reason each row that does not fit. */
    private static void convert(Batch rows, Schema stored, Schema wanted, Emitter out) throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        new JsonLinesEncoder(stored).write(rows, text);
        Input input = new Payload(rows.places().prefix().replaceFirst(" \\w+$", ", stored"), text.toByteArray());
        Options schema = Options.NONE.with("schema", wanted.toMap());
        out.flush();
        new JsonLinesFormat().decoder("jsonl", List.of(input), schema).read(input, out);
        out.flush();
        out.rows().place(rows.places().prefix());
    }
}
