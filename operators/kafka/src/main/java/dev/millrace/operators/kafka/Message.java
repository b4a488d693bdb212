package dev.millrace.operators.kafka;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;

/**
 * A record on its way to a topic.
 *
 * @param key empty if it has none
 * @param timeMs negative if the producer is to take its own clock
 */
@SuppressWarnings("ArrayRecordComponent") // The arrays are handed on, never compared.
record Message(byte[] key, long timeMs, byte[] value) {
    static Message read(DataInputStream in) throws IOException {
        return new Message(in.readNBytes(in.readInt()), in.readLong(), in.readNBytes(in.readInt()));
    }

    void write(OutputStream out) throws IOException {
        out.write(ByteBuffer.allocate(bytes())
                .putInt(key.length)
                .put(key)
                .putLong(timeMs)
                .putInt(value.length)
                .put(value)
                .array());
    }

    /** The size of what {@link #write} writes. */
    int bytes() {
        return 2 * Integer.BYTES + Long.BYTES + key.length + value.length;
    }

    /** Throws if the producer cannot even queue it, so that it is safe to try again. A later failure goes to the handler. */
    Future<?> send(KafkaProducer<byte[], byte[]> producer, Topic topic, Consumer<Exception> onFailure) {
        Thread sender = Thread.currentThread();
        List<Exception> unqueued = new ArrayList<>(0);
        Future<?> sent = producer.send(
                new ProducerRecord<>(
                        topic.name(), null, timeMs < 0 ? null : timeMs, key.length == 0 ? null : key, value),
                (_, problem) -> {
                    if (problem != null && Thread.currentThread().equals(sender)) {
                        unqueued.add(problem);
                    } else if (problem != null) {
                        onFailure.accept(problem);
                    }
                });
        if (!unqueued.isEmpty()) {
            throw new KafkaException(null, unqueued.getFirst());
        }
        return sent;
    }
}
