package dev.millrace.engine.io;

import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.batch.Outcome;
import dev.millrace.engine.graph.BatchOutput;
import dev.millrace.engine.graph.StepContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Keeps what a decoder writes, so that the caller sees all of the rows before any is sent. */
public final class Decoding implements BatchOutput {

    private final StepContext context;
    private final BatchBuilder rows;
    private final List<Outcome> gathered = new ArrayList<>();

    Decoding(StepContext context, BatchBuilder rows) {
        this.context = context;
        this.rows = rows;
    }

    /** The caller takes the rows over. It says how many it expects, which sizes their batches. */
    public static List<Outcome> all(Format.Decoder decoder, Input input, int expectedRows, StepContext context)
            throws IOException {
        try (BatchBuilder rows = new BatchBuilder(
                context.pool(),
                context.label(),
                decoder.schema().types(),
                Math.clamp(expectedRows, 1, context.batchRows()))) {
            Decoding out = new Decoding(context, rows);
            try {
                decoder.read(input, out);
            } catch (IOException | RuntimeException problem) {
                out.gathered.forEach(part -> part.good().release());
                throw problem;
            }
            return out.finish();
        }
    }

    /** Gives what was written, which the caller takes over. */
    List<Outcome> finish() {
        flush();
        return gathered;
    }

    @Override
    public StepContext context() {
        return context;
    }

    @Override
    public BatchBuilder rows() {
        return rows;
    }

    @Override
    public void flush() {
        if (!rows.isEmpty()) {
            gathered.add(rows.build());
        }
    }

    @Override
    public void emit(Outcome more) {
        gathered.add(more);
    }
}
