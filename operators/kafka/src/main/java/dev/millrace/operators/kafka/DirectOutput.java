package dev.millrace.operators.kafka;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.graph.Output;
import dev.millrace.engine.graph.StepContext;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.jspecify.annotations.Nullable;

/** Sends rows as they come. The producer is idempotent and never gives up, so an outage neither loses nor repeats any. */
final class DirectOutput implements Output<Batch> {
    private static final int MOST_BATCHES_UNDER_WAY = 16;

    private final Topic topic;
    private final RecordEncoder encoder;
    /** The last record of each batch that is under way. */
    private final Deque<Future<?>> underWay = new ArrayDeque<>();

    private @Nullable Retries retries;
    private @Nullable KafkaProducer<byte[], byte[]> producer;
    private volatile @Nullable Exception refusal;

    DirectOutput(Topic topic, RecordEncoder encoder) {
        this.topic = topic;
        this.encoder = encoder;
    }

    @Override
    public void start(StepContext context) throws IOException {
        retries = new Retries(topic, context);
        producer = retries.until(() -> topic.producer(Map.of("delivery.timeout.ms", Integer.MAX_VALUE), Map.of()));
    }

    @Override
    public void write(Batch batch) throws IOException, InterruptedException {
        Future<?> last = null;
        for (Message message : encoder.encode(batch)) {
            last = requireNonNull(retries)
                    .until(() -> message.send(requireNonNull(producer), topic, problem -> refusal = problem));
        }
        underWay.add(requireNonNull(last));
        while (underWay.size() > MOST_BATCHES_UNDER_WAY) {
            await(underWay.remove());
        }
        check();
    }

    private void await(Future<?> sent) throws IOException, InterruptedException {
        for (long seconds = Topic.PATIENCE.toSeconds(); ; seconds = Math.min(2 * seconds, 60)) {
            try {
                sent.get(seconds, TimeUnit.SECONDS);
                return;
            } catch (TimeoutException _) {
                requireNonNull(retries).report("no broker has taken the last rows");
            } catch (ExecutionException problem) {
                throw requireNonNull(retries).failure(requireNonNull(problem.getCause()));
            }
        }
    }

    private void check() throws IOException {
        Exception problem = refusal;
        if (problem != null) {
            throw requireNonNull(retries).failure(problem);
        }
    }

    @Override
    public void prepare() throws IOException {
        try {
            while (!underWay.isEmpty()) {
                await(underWay.remove());
            }
        } catch (InterruptedException _) {
            throw new InterruptedIOException("the wait for Kafka was interrupted");
        }
        requireNonNull(producer).flush();
        check();
    }

    @Override
    public void close() {
        Optional.ofNullable(producer).ifPresent(open -> Topic.close(() -> open.close(Duration.ZERO)));
    }
}
