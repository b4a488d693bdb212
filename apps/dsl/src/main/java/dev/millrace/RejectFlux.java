package dev.millrace;

import dev.millrace.engine.batch.BadRow;
import dev.millrace.engine.graph.Extent;
import dev.millrace.engine.graph.Output;
import dev.millrace.engine.graph.RejectSink;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Hands a run's bad rows to the one subscriber that is waiting for them. */
final class RejectFlux implements RejectSink {
    private final AtomicReference<@Nullable Handoff<BadRow>> waiting = new AtomicReference<>();

    Flux<BadRow> rows() {
        return Flux.create(subscriber -> {
            if (!waiting.compareAndSet(null, new Handoff<>(subscriber))) {
                subscriber.error(new IllegalStateException("the rejects of a run have one subscriber"));
            }
        });
    }

    @Override
    public Output<List<BadRow>> open(Extent extent) throws IOException {
        Handoff<BadRow> subscriber = waiting.getAndSet(null);
        if (subscriber == null) {
            throw new IOException("nobody has subscribed to them; subscribe before the run starts");
        }
        return new Output<>() {
            @Override
            public void write(List<BadRow> rows) throws InterruptedException {
                for (BadRow row : rows) {
                    if (!subscriber.put(row)) {
                        throw row.toFailure();
                    }
                }
            }

            @Override
            public void close() {
                subscriber.complete();
            }
        };
    }
}
