package dev.millrace.transport.links;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Signal;
import dev.millrace.transport.links.wire.CreditDecoder;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;

/**
 * The sending end of a link. It takes over each signal, asks for two at a time, and sends as the receiver's credit
 * allows. Completion and errors reach the receiver after the signals before them, and its cancellation comes back.
 */
public final class LinkSender implements CoreSubscriber<Signal>, Disposable {
    private static final int PREFETCH = 2;

    private final LinkTerms link;
    private final Crew crew;
    private final Queue<Outgoing> queue = new ConcurrentLinkedQueue<>();
    private final Sinks.Empty<Void> done = Sinks.empty();
    private final Sending sending = new Sending();

    /** Upstream may compute or block inside a request, which must not hold up other links. */
    private final Scheduler.Worker worker;

    private final AtomicReference<@Nullable Subscription> upstream = new AtomicReference<>();
    private volatile boolean ended;
    private volatile boolean disposed;
    private final AtomicLong sentRows = new AtomicLong();

    LinkSender(LinkTerms link, Crew crew) {
        this.link = link;
        this.crew = crew;
        worker = crew.newScheduler().createWorker();
    }

    /**
     * Completes once the receiving process holds the whole stream, or has cancelled. If neither is known to have
     * happened, it fails with a {@link LinkException}.
     */
    public Mono<Void> done() {
        return done.asMono();
    }

    /** The rows that have been sent. */
    public long rows() {
        return sentRows.get();
    }

    /** Abandons the link: upstream is cancelled, and the receiver fails, as its stream is not whole. */
    @Override
    public void dispose() {
        disposed = true;
        crew.wake();
    }

    @Override
    public boolean isDisposed() {
        return disposed || ended;
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        if (upstream.compareAndSet(null, requireNonNull(subscription))) {
            subscription.request(PREFETCH);
        } else {
            subscription.cancel();
        }
    }

    @Override
    public void onNext(Signal signal) {
        requireNonNull(signal);
        try {
            enqueue(Outgoing.of(signal, link));
        } catch (RuntimeException failure) {
            signal.release();
            cancelUpstream();
            onError(failure);
            done.tryEmitError(failure);
        }
    }

    @Override
    public void onError(Throwable failure) {
        enqueue(Outgoing.error(requireNonNull(failure)));
    }

    @Override
    public void onComplete() {
        enqueue(Outgoing.end());
    }

    private void enqueue(Outgoing signal) {
        queue.add(signal);
        if (ended) {
            releaseQueued();
        }
        crew.wake();
    }

    private void releaseQueued() {
        for (Outgoing signal = queue.poll(); signal != null; signal = queue.poll()) {
            signal.release().run();
        }
    }

    private void cancelUpstream() {
        Optional.ofNullable(upstream.getAndSet(Operators.cancelledSubscription()))
                .ifPresent(Subscription::cancel);
    }

    Party party() {
        return sending;
    }

    /** The side that the transport's thread sees. */
    private final class Sending implements Party {
        private static final int MOST_FRAMES = 16;

        private final MutableDirectBuffer scratch = Frames.scratch();

        private @Nullable Outgoing current;
        private long limitBytes;
        private long sentBytes;
        private boolean attached;
        private boolean started;
        private boolean finished;

        @Override
        public boolean onFrame(int template, MemorySegment body) {
            if (template != CreditDecoder.TEMPLATE_ID) {
                throw Party.unexpected(template);
            }
            limitBytes = Frames.decode(new CreditDecoder(), body).limitBytes();
            return true;
        }

        @Override
        public int work(Connection connection, FrameWriter writer) {
            if (disposed) {
                throw new LinkException("the sender has given it up");
            }
            attached = attached || writer.write(link.encode());
            int frames = 0;
            while (attached && frames < MOST_FRAMES && sendFrame(writer)) {
                frames++;
            }
            return frames;
        }

        private boolean sendFrame(FrameWriter writer) {
            if (current == null && !finished) {
                current = queue.poll();
            }
            Outgoing signal = current;
            if (signal == null) {
                return false;
            }
            boolean sent = started ? writer.writeChunk(signal.payload()) : start(signal.head(), writer);
            if (!sent) {
                return false;
            }
            started = signal.payload().remaining() > 0;
            if (!started) {
                current = null;
                finished = signal.head().isLast();
                signal.release().run();
                sentRows.addAndGet(signal.head().rows());
                if (!finished) {
                    worker.schedule(() -> requireNonNull(upstream.get()).request(1));
                }
            }
            return true;
        }

        /** The first credit shows that there is a receiver. */
        private boolean start(Head head, FrameWriter writer) {
            boolean sent = limitBytes > (head.isLast() ? 0 : sentBytes) && writer.write(head.encode(scratch));
            if (sent) {
                sentBytes += head.cost(link.schema());
            }
            return sent;
        }

        @Override
        public void onEnd(@Nullable RuntimeException failure) {
            ended = true;
            if (current != null) {
                current.release().run();
            }
            releaseQueued();
            // The worker may be held inside a request, which only this cancellation ends.
            Crew.runElsewhere(() -> {
                if (!finished) {
                    cancelUpstream();
                }
                worker.dispose();
                if (failure == null) {
                    done.tryEmitEmpty();
                } else {
                    done.tryEmitError(failure);
                }
            });
        }
    }
}
