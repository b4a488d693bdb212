package dev.millrace.engine.runtime;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Signal;
import java.util.function.IntSupplier;
import reactor.core.publisher.Flux;

/** Cuts the batches of a stream that are too long into views. */
final class Slicing {
    private Slicing() {}

    static Flux<Signal> of(Flux<Signal> signals, IntSupplier mostRows, int prefetch) {
        // Unless hidden, a lone value takes a shortcut in concatMap, which can send it twice and drop the next if a
        // request comes from another thread (Reactor 3.9).
        return signals.concatMap(signal -> cut(signal, mostRows).hide(), prefetch);
    }

    private static Flux<Signal> cut(Signal signal, IntSupplier mostRows) {
        if (!(signal instanceof Batch batch) || batch.rows() == 1) {
            return Flux.just(signal);
        }
        int limit = mostRows.getAsInt();
        if (batch.rows() <= limit) {
            return Flux.just(signal);
        }
        return Flux.<Signal, Integer>generate(
                () -> 0,
                (from, pieces) -> {
                    int rows = Math.min(limit, batch.rows() - from);
                    pieces.next(batch.view(from, rows));
                    if (from + rows == batch.rows()) {
                        pieces.complete();
                    }
                    return from + rows;
                },
                _ -> batch.release());
    }
}
