package dev.millrace.transport.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.data.Units;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.RunException;
import dev.millrace.transport.store.Message.Kind;
import io.aeron.Aeron;
import io.aeron.cluster.client.AeronCluster;
import io.aeron.exceptions.AeronException;
import io.aeron.security.AuthenticationException;
import io.aeron.security.CredentialsSupplier;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A lease on the store. What it puts lasts as long as it does, and it mirrors the entries under some prefixes. It
 * follows a change of leader by itself, but once it has ended it stays so. Any thread may use it.
 */
public final class StoreSession implements AutoCloseable {
    private static final Duration CONNECT_PATIENCE = Duration.ofSeconds(8);

    /** Long enough for an election. */
    private static final Duration SILENCE_PATIENCE = Duration.ofSeconds(12);

    private static final long KEEP_ALIVE_NS = 200_000_000;
    private static final long PING_NS = 4_000_000_000L;
    private static final long BUSY_PARK_NS = 1_000_000;
    private static final long IDLE_PARK_NS = 20_000_000;

    /**
     * How to reach a store.
     *
     * @param own the address at which the members reach this host
     * @param prefixes the keys to mirror
     */
    public record Setup(Members members, InetAddress own, Seal seal, List<String> prefixes) {}

    /** The members answered, and will not have this session. */
    public static final class RefusedException extends IOException {
        private static final long serialVersionUID = 1;

        RefusedException(String message, Throwable cause) {
            super(message, cause);
        }
    }

    private final Setup setup;
    private final Runnable onChange;
    private final Mirror mirror = new Mirror();
    private final Outbox outbox = new Outbox();
    private final Queue<Runnable> requests = new ConcurrentLinkedQueue<>();
    private final Thread thread =
            Thread.ofPlatform().daemon().name("millrace-store").unstarted(this::serve);
    private final CompletableFuture<Boolean> listed = new CompletableFuture<>();
    private final Aeron aeron;
    private final AeronCluster cluster;
    private @Nullable Conversation conversation;
    private volatile @Nullable RunException end;
    private long heardNs;

    private StoreSession(Setup setup, Aeron.Context driver, Runnable onChange) throws IOException {
        this.setup = setup;
        this.onChange = onChange;
        aeron = Aeron.connect(driver.useConductorAgentInvoker(true));
        try {
            cluster = AeronCluster.connect(new AeronCluster.Context()
                    .aeron(aeron)
                    .errorHandler(driver.errorHandler())
                    .ingressChannel("aeron:udp?" + Message.TERM)
                    .ingressEndpoints(setup.members().forClients())
                    .egressChannel("aeron:udp?sparse=true|endpoint=" + Members.endpoint(setup.own(), 0))
                    .messageTimeoutNs(CONNECT_PATIENCE.toNanos())
                    .newLeaderTimeoutNs(SILENCE_PATIENCE.toNanos())
                    .idleStrategy(new SleepingMillisIdleStrategy(2))
                    .credentialsSupplier(new Credentials())
                    .egressListener((_, _, buffer, offset, length, _) -> receive(buffer, offset, length)));
        } catch (AeronException problem) {
            aeron.close();
            throw problem instanceof AuthenticationException
                    ? new RefusedException(
                            "the coordinator at " + setup.members()
                                    + " refused this process: both need the same secret, and the same version",
                            problem)
                    : new IOException("no coordinator answers at " + setup.members(), problem);
        }
    }

    /**
     * Connects through a media driver, and returns once the mirror is filled.
     *
     * @param onChange called after the mirror has changed and when the session ends; it must not block
     */
    public static StoreSession open(Setup setup, Aeron.Context driver, Runnable onChange) throws IOException {
        StoreSession session = new StoreSession(setup, driver, onChange);
        session.outbox.add(session.watch(), new CompletableFuture<>());
        session.thread.start();
        if (!session.listed.join()) {
            throw new IOException(session.ending().orElseThrow());
        }
        return session;
    }

    /** Sets an entry. The answer is false if another session holds the key, and a failure if this one ends first. */
    public CompletableFuture<Boolean> put(String key, byte[] value) {
        return request(new Message(Kind.PUT, 0, key, value));
    }

    public CompletableFuture<Boolean> remove(String key) {
        return request(Message.of(Kind.REMOVE, key));
    }

    /** The mirrored entries under a prefix, by the rest of their keys. An unchanged value is the same array. */
    public Map<String, byte[]> entries(String prefix) {
        return mirror.under(prefix);
    }

    /** Why the session has ended, if it has. */
    public Optional<String> ending() {
        return Optional.ofNullable(end).map(Messages::reason);
    }

    private CompletableFuture<Boolean> request(Message command) {
        if (command.key().getBytes(UTF_8).length > Message.MOST_KEY_BYTES
                || command.value().length > Message.MOST_VALUE_BYTES) {
            throw new RunException("an entry of the cluster's store has at most "
                    + Units.formatSize(Message.MOST_VALUE_BYTES) + ", and its key "
                    + Units.formatSize(Message.MOST_KEY_BYTES));
        }
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        requests.add(() -> outbox.add(command, answer));
        LockSupport.unpark(thread);
        RunException reason = end;
        if (reason != null) {
            answer.completeExceptionally(reason);
        }
        return answer;
    }

    private Message watch() {
        return Message.of(Kind.WATCH, String.join("\n", setup.prefixes()));
    }

    private void serve() {
        heardNs = System.nanoTime();
        long keptAliveNs = heardNs;
        try {
            while (end == null) {
                aeron.conductorAgentInvoker().invoke();
                int work = cluster.pollEgress();
                long nowNs = System.nanoTime();
                if (aeron.isClosed() || cluster.isClosed() || nowNs - heardNs > PING_NS + SILENCE_PATIENCE.toNanos()) {
                    throw new RunException("the lease has lapsed, or the coordinator has gone");
                }
                takeRequests();
                if (outbox.isEmpty() && nowNs - heardNs > PING_NS) {
                    outbox.add(Message.of(Kind.PING, ""), new CompletableFuture<>());
                }
                outbox.send(nowNs, this::offer);
                if (nowNs - keptAliveNs > KEEP_ALIVE_NS) {
                    keptAliveNs = nowNs;
                    cluster.sendKeepAlive();
                }
                if (work == 0) {
                    LockSupport.parkNanos(outbox.isEmpty() ? IDLE_PARK_NS : BUSY_PARK_NS);
                }
            }
        } catch (RuntimeException problem) {
            end = new RunException(Messages.reason(problem), problem);
        }
        takeRequests();
        outbox.fail(requireNonNull(end));
        CloseHelper.quietCloseAll(cluster, aeron);
        listed.complete(false);
        onChange.run();
    }

    private void takeRequests() {
        for (Runnable request = requests.poll(); request != null; request = requests.poll()) {
            request.run();
        }
    }

    private boolean offer(Message command) {
        UnsafeBuffer bytes = new UnsafeBuffer(requireNonNull(conversation).write(Conversation.Way.COMMAND, command));
        return cluster.offer(bytes, 0, bytes.capacity()) > 0;
    }

    private void receive(DirectBuffer buffer, int offset, int length) {
        requireNonNull(conversation)
                .read(Conversation.Way.EVENT, Message.copy(buffer, offset, length))
                .filter(event -> !mirror.isRepeat(event))
                .ifPresent(this::take);
    }

    private void take(Message event) {
        heardNs = System.nanoTime();
        if (!mirror.apply(event)) {
            outbox.add(watch(), new CompletableFuture<>());
        } else if (event.kind() == Kind.LISTED) {
            listed.complete(true);
        }
        if (event.kind() == Kind.DONE || event.kind() == Kind.REFUSED) {
            outbox.answer(Long.parseLong(event.key()), event.kind() == Kind.DONE);
        } else {
            onChange.run();
        }
    }

    /** Gives the lease up, which removes the session's entries at once. */
    @Override
    public void close() {
        end = new RunException("the session was closed");
        LockSupport.unpark(thread);
        try {
            thread.join();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private final class Credentials implements CredentialsSupplier {
        private final byte[] nonce = Conversation.nonce();

        @Override
        public byte[] encodedCredentials() {
            return nonce;
        }

        @Override
        public byte[] onChallenge(byte[] challenge) {
            conversation = Conversation.of(setup.seal(), nonce, challenge);
            return conversation.proof();
        }
    }
}
