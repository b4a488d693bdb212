package dev.millrace.engine.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.batch.Signal;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Pool;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;

class SlicingTest {
    @Test
    void cutsALongBatchAndReleasesIt() {
        try (Pool pool = new Pool(1 << 20, 0)) {
            Batch batch =
                    new Batch(5, List.of(Column.allocate(pool, Type.of(DType.I64), 5)), Places.counting("row", 0));
            StepVerifier.create(Slicing.of(Flux.just(batch), () -> 2, 1)
                            .cast(Batch.class)
                            .doOnNext(Batch::release)
                            .map(piece ->
                                    piece.rows() + " from " + piece.places().position(0)))
                    .expectNext("2 from 0", "2 from 2", "1 from 4")
                    .verifyComplete();
            assertThat(pool.usedBytes()).isZero();
        }
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void sendsEachSignalOnceWhileAnotherThreadRequests() throws InterruptedException {
        int count = 1_000_000;
        Sinks.Many<Signal> input = Sinks.unsafe().many().unicast().onBackpressureBuffer();
        Reader reader = Slicing.of(input.asFlux().hide(), () -> 1, 2).subscribeWith(new Reader());
        Thread requests = Thread.ofPlatform().daemon().start(() -> {
            for (long asked = 0; asked < count && !reader.isDisposed(); asked++) {
                reader.awaitWithinTwoOf(asked);
                reader.request(1);
            }
        });
        for (long sent = 0; sent < count && !reader.isDisposed(); sent++) {
            reader.awaitWithinTwoOf(sent);
            input.tryEmitNext(new Signal.Watermark(sent)).orThrow();
        }
        requests.join();
        assertThat(reader.inOrder).hasValue(count);
    }

    /** Cancels at the first signal that is out of order. */
    private static final class Reader extends BaseSubscriber<Signal> {
        final AtomicLong inOrder = new AtomicLong();

        @Override
        protected void hookOnSubscribe(Subscription subscription) {}

        @Override
        protected void hookOnNext(Signal signal) {
            if (signal.equals(new Signal.Watermark(inOrder.get()))) {
                inOrder.incrementAndGet();
            } else {
                cancel();
            }
        }

        @SuppressWarnings("ThreadPriorityCheck") // Threads that park would seldom meet, and spinning starves one core.
        void awaitWithinTwoOf(long position) {
            while (position - inOrder.get() >= 2 && !isDisposed()) {
                Thread.yield();
            }
        }
    }
}
