package dev.millrace.engine.runtime;

import dev.millrace.engine.batch.BadRow;
import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.graph.Extent;
import dev.millrace.engine.graph.Output;
import dev.millrace.engine.graph.RejectSink;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.plan.Stage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The outputs of one run, which are committed together or not at all. */
final class Outputs {
    private final List<Output<?>> opened = new ArrayList<>();
    private final LongAdder rejected = new LongAdder();
    private @Nullable Output<List<BadRow>> rejects;

    Output<Batch> open(SinkStep sink, Stage stage) {
        try {
            Output<Batch> output = sink.open(stage.schema(), stage.last().extent());
            opened.add(output);
            return output;
        } catch (IOException | PipelineException problem) {
            throw stage.last().label().mistake("cannot write: " + Messages.reason(problem));
        }
    }

    void open(RejectSink sink, Extent extent) {
        try {
            rejects = sink.open(extent);
            opened.add(rejects);
        } catch (IOException | PipelineException problem) {
            throw new PipelineException("cannot write the rejects: " + Messages.reason(problem));
        }
    }

    /** Sets bad rows aside, or throws for the first of them where the pipeline has no place for them. */
    synchronized void reject(List<BadRow> rows) throws IOException, InterruptedException {
        if (rejects == null) {
            throw rows.getFirst().toFailure();
        }
        rejects.write(rows);
        rejected.add(rows.size());
    }

    long rejected() {
        return rejected.sum();
    }

    /** Follows the sinks' own preparation. */
    void commit() throws IOException {
        if (rejects != null) {
            rejects.prepare();
        }
        for (Output<?> output : opened) {
            output.commit();
        }
    }

    /** Closes every output, and gives the first failure. */
    Optional<IOException> close() {
        List<IOException> failures = new ArrayList<>();
        for (Output<?> output : opened) {
            try {
                output.close();
            } catch (IOException problem) {
                failures.add(problem);
            }
        }
        return failures.stream().findFirst();
    }
}
