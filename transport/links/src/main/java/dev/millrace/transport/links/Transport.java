package dev.millrace.transport.links;

import dev.millrace.engine.batch.Signal;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.memory.Allocator;
import io.aeron.driver.ThreadingMode;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import reactor.core.publisher.Flux;

/**
 * A process's end of its links. A link carries the signals of one edge, in order, to a receiver of the same name.
 *
 * <pre>{@code
 * try (Transport transport = Transport.start(TransportSettings.loopback())) {
 *     LinkSender sender = transport.sender(peer, "frames", schema);
 *     signals.subscribe(sender);
 *     sender.done().block();
 * }
 * }</pre>
 *
 * One thread at a time runs the embedded driver and every link. Publishers and subscribers may block, and one that is
 * slow holds up only its own link.
 */
public final class Transport implements AutoCloseable {
    private static final long DEFAULT_CREDIT_BYTES = 4 << 20;

    private static final long BUSY_NS = TimeUnit.MICROSECONDS.toNanos(200);
    private static final long LONGEST_SLEEP_NS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final int QUIET_PER_SLEEP = 8;
    private static final long MOST_CREDIT_BYTES = 1L << 48;

    private final TransportSettings settings;
    private final Driver driver;
    private final Address address;
    private final Switchboard switchboard;
    private final Queue<Runnable> commands = new ConcurrentLinkedQueue<>();
    private final Crew crew = new Crew(this::step);

    private volatile boolean closed;

    private Transport(TransportSettings settings, InetSocketAddress socket, Driver driver) {
        this.settings = settings;
        this.driver = driver;
        address = new Address(socket, Optional.of(driver.directory()));
        switchboard = new Switchboard(settings, driver, address);
    }

    /** Throws a {@link LinkException} if there is no driver, no room for one, or no way to listen. */
    public static Transport start(TransportSettings settings) {
        settings.requireReachable(settings.bind());
        Driver driver = Driver.start(settings, ThreadingMode.INVOKER);
        try {
            Transport transport = new Transport(settings, withPort(settings.bind()), driver);
            transport.crew.start();
            return transport;
        } catch (RuntimeException failure) {
            driver.close();
            throw failure;
        }
    }

    /** The port is chosen here, as the listener must find the same one again after a time-out. */
    private static InetSocketAddress withPort(InetSocketAddress bind) {
        if (bind.getPort() != 0) {
            return bind;
        }
        try (DatagramSocket probe = new DatagramSocket(bind)) {
            return new InetSocketAddress(bind.getAddress(), probe.getLocalPort());
        } catch (IOException failure) {
            throw new LinkException("cannot listen on " + bind.getHostString(), failure);
        }
    }

    /** What peers send to. */
    public Address address() {
        return address;
    }

    /** For other clients of the same driver. The transport closes it. */
    public Driver driver() {
        return driver;
    }

    /** Starts a link. The peer must answer within the timeout, and may then take any time to subscribe. */
    public LinkSender sender(Address peer, String name, Schema schema) {
        return sender(peer, name, schema, ReportFlags.SEPARATE);
    }

    public LinkSender sender(Address peer, String name, Schema schema, ReportFlags flags) {
        settings.requireReachable(peer.socket());
        LinkSender sender = new LinkSender(new LinkTerms(name, schema, flags), crew);
        post(() -> switchboard.call(peer, sender.party()), sender.party());
        return sender;
    }

    public Flux<Signal> receiver(String name, Schema schema, Allocator allocator) {
        return receiver(name, schema, allocator, DEFAULT_CREDIT_BYTES);
    }

    /**
     * The stream of the next sender with this name, for each subscriber, who must release the signals. Those that it has
     * not yet taken hold at most {@code creditBytes} and one signal more. The stream fails with a {@link RunException}
     * if the sender's did or the allocator has no room, and with a {@link LinkException} if the link is lost.
     */
    public Flux<Signal> receiver(String name, Schema schema, Allocator allocator, long creditBytes) {
        return receiver(name, schema, allocator, creditBytes, ReportFlags.SEPARATE);
    }

    public Flux<Signal> receiver(String name, Schema schema, Allocator allocator, long creditBytes, ReportFlags flags) {
        if (creditBytes < 1) {
            throw new PipelineException("a link needs a credit of at least one byte");
        }
        LinkTerms link = new LinkTerms(name, schema, flags);
        return Flux.defer(() -> {
            LinkReceiver receiver = new LinkReceiver(link, allocator, Math.min(creditBytes, MOST_CREDIT_BYTES), crew);
            post(() -> switchboard.expect(receiver), receiver);
            return receiver.signals();
        });
    }

    private void post(Runnable command, Party party) {
        commands.add(command);
        if (closed && commands.remove(command)) {
            party.onEnd(closed());
        }
        crew.wake();
    }

    static LinkException closed() {
        return new LinkException("the transport was closed");
    }

    private boolean step() {
        try {
            long nowNs = System.nanoTime();
            if (closed) {
                switchboard.beginClosing();
            }
            int work = switchboard.work(nowNs);
            for (Runnable command = commands.poll(); command != null; command = commands.poll()) {
                command.run();
                work++;
            }
            if (switchboard.isFinished()) {
                CloseHelper.closeAll(settings.problems()::accept, switchboard, driver);
                return false;
            }
            if (work == 0 && !crew.hasErrands()) {
                rest(nowNs - switchboard.trafficNs());
            }
        } catch (RuntimeException | Error failure) {
            settings.problems().accept(failure);
            rest(Long.MAX_VALUE);
        }
        return true;
    }

    /** A sleep lasts far longer than the gaps in a busy stream. After that, the longer the quiet, the longer the sleeps. */
    @SuppressWarnings("ThreadPriorityCheck") // Nothing depends on the yield.
    private static void rest(long quietNs) {
        if (quietNs < BUSY_NS) {
            Thread.yield();
        } else {
            LockSupport.parkNanos(Math.min(quietNs / QUIET_PER_SLEEP, LONGEST_SLEEP_NS));
        }
    }

    /** Fails the links that are still open, gives their peers up to a second to hear of it, and stops the driver. */
    @Override
    public void close() {
        closed = true;
        crew.wake();
        try {
            crew.await();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
