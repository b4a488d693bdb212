package dev.millrace.operators.files;

import dev.millrace.engine.error.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * A stream that can be read once. A read from it cannot be interrupted, so a thread of its own does that, and readers
 * wait on a queue. What has only been peeked at is kept, and is read again.
 */
final class Pipe {
    private static final int CHUNK_BYTES = 1 << 16;

    /** No bytes mean the end, or else the failure. */
    private record Chunk(ByteBuffer bytes, @Nullable Exception failure) {}

    private final BlockingQueue<Chunk> queue = new ArrayBlockingQueue<>(16);
    private final List<Chunk> peeked = new ArrayList<>();
    private final Thread pump;
    private boolean consumed;

    Pipe(Callable<InputStream> opener) {
        pump = Thread.ofPlatform().daemon().name("millrace-pipe").unstarted(() -> pump(opener));
    }

    private void pump(Callable<InputStream> opener) {
        try {
            Exception failure = null;
            try (InputStream in = opener.call()) {
                byte[] bytes = new byte[CHUNK_BYTES];
                for (int count = in.read(bytes); count >= 0; count = in.read(bytes)) {
                    queue.put(new Chunk(ByteBuffer.wrap(Arrays.copyOf(bytes, count)), null));
                }
            } catch (InterruptedException stop) {
                throw stop;
            } catch (Exception problem) {
                failure = problem;
            }
            queue.put(new Chunk(ByteBuffer.allocate(0), failure));
        } catch (InterruptedException _) {
            // The reader has gone.
        }
    }

    InputStream peek() throws IOException {
        return stream(true, () -> {});
    }

    InputStream open(Runnable beforeWaiting) throws IOException {
        return stream(false, beforeWaiting);
    }

    private synchronized InputStream stream(boolean peeking, Runnable beforeWaiting) throws IOException {
        if (consumed) {
            throw new IOException("it can be read only once");
        }
        consumed = !peeking;
        if (pump.getState() == Thread.State.NEW) {
            pump.start();
        }
        return new InputStream() {
            private ByteBuffer current = ByteBuffer.allocate(0);
            private int position;
            private boolean ended;

            @Override
            public int read() throws IOException {
                return fill() ? current.get() & 0xff : -1;
            }

            @Override
            public int read(byte[] to, int offset, int length) throws IOException {
                if (length > 0 && !fill()) {
                    return -1;
                }
                int count = Math.min(length, current.remaining());
                current.get(to, offset, count);
                return count;
            }

            @Override
            public int available() {
                return current.remaining();
            }

            private boolean fill() throws IOException {
                if (!current.hasRemaining() && !ended) {
                    boolean replays = position < peeked.size();
                    Chunk chunk = replays ? peeked.get(position) : take(beforeWaiting);
                    if (peeking && !replays) {
                        peeked.add(chunk);
                    }
                    position += peeking || replays ? 1 : 0;
                    if (chunk.failure() != null) {
                        throw new IOException(Messages.reason(chunk.failure()), chunk.failure());
                    }
                    current = chunk.bytes().duplicate();
                    ended = !current.hasRemaining();
                }
                return !ended;
            }

            @Override
            public void close() {
                if (!peeking) {
                    pump.interrupt();
                }
            }
        };
    }

    private Chunk take(Runnable beforeWaiting) throws IOException {
        if (queue.isEmpty()) {
            beforeWaiting.run();
        }
        try {
            return queue.take();
        } catch (InterruptedException _) {
            throw new InterruptedIOException("the read was interrupted");
        }
    }
}
