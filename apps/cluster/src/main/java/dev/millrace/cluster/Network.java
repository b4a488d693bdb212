package dev.millrace.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.spi.Access;
import dev.millrace.transport.links.Secret;
import dev.millrace.transport.links.TransportSettings;
import dev.millrace.transport.store.Members;
import dev.millrace.transport.store.Seal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/** Where a cluster is, and how this process talks to it. */
record Network(Members coordinators, TransportSettings transport) {
    private static final String SECRET_VARIABLE = "MILLRACE_SECRET";

    /** A little longer than the usual lease, which tells more exactly who has gone. */
    private static final Duration LINK_PATIENCE = Duration.ofSeconds(7);

    static Network of(Access access, Consumer<Throwable> problems) {
        Path file = access.secretFile();
        return of(
                access,
                file != null
                        ? Optional.of(Secret.read(file))
                        : Optional.ofNullable(System.getenv(SECRET_VARIABLE)).map(Network::secret),
                problems);
    }

    static Secret secret(String text) {
        return Secret.of(text.strip().getBytes(UTF_8));
    }

    static Network of(Access access, Optional<Secret> secret, Consumer<Throwable> problems) {
        Members coordinators = Members.parse(access.coordinators());
        TransportSettings open =
                TransportSettings.loopback().withTimeout(LINK_PATIENCE).reportingTo(problems);
        TransportSettings settings = secret.map(open::sealedWith).orElse(open);
        coordinators.addresses().forEach(address -> requireReachable(settings, address));
        String bind = Objects.requireNonNullElseGet(access.bind(), () -> routeTo(coordinators));
        TransportSettings bound = settings.boundTo(bind.matches(".*:\\d+") ? bind : bind + ":0");
        requireReachable(bound, bound.bind());
        Path driver = access.driver();
        return new Network(coordinators, driver == null ? bound : bound.withExternalDriver(driver));
    }

    private static void requireReachable(TransportSettings settings, InetSocketAddress address) {
        try {
            settings.requireReachable(address);
        } catch (PipelineException noSecret) {
            throw new PipelineException(Messages.reason(noSecret)
                    + "; give every process the same one, with --secret-file or in " + SECRET_VARIABLE);
        }
    }

    /** Connecting a datagram socket sends nothing, but looks up the route. */
    private static String routeTo(Members coordinators) {
        if (coordinators.host(0).isLoopbackAddress()) {
            return Members.endpoint(coordinators.host(0), 0);
        }
        try (DatagramSocket probe = new DatagramSocket(null)) {
            probe.connect(coordinators.addresses().getFirst());
            return Members.endpoint(requireNonNull(probe.getLocalAddress()), 0);
        } catch (IOException | UncheckedIOException problem) {
            throw new PipelineException(
                    "there is no route to " + coordinators.endpoint(0) + ": " + Messages.reason(problem), problem);
        }
    }

    InetAddress own() {
        return requireNonNull(transport.bind().getAddress());
    }

    Seal seal() {
        return transport
                .secret()
                .<Seal>map(secret -> new Seal() {
                    @Override
                    public byte[] seal(String purpose, byte[] message) {
                        return secret.seal(purpose, message);
                    }

                    @Override
                    public Optional<byte[]> open(String purpose, byte[] sealed) {
                        return secret.open(purpose, sealed);
                    }
                })
                .orElse(Seal.NONE);
    }

    /** Logs each kind of trouble in one line, and not again for a while. */
    static Consumer<Throwable> logging(Consumer<String> log) {
        Map<String, Long> lastNs = new HashMap<>();
        long quietNs = Duration.ofMinutes(1).toNanos();
        int mostKinds = 32;
        return problem -> {
            String text = Messages.shorten(Messages.reason(problem), 300);
            synchronized (lastNs) {
                long nowNs = System.nanoTime();
                lastNs.values().removeIf(thenNs -> nowNs - thenNs > quietNs);
                if (lastNs.size() < mostKinds && lastNs.putIfAbsent(text.replaceAll("-?\\d+", ""), nowNs) == null) {
                    log.accept(text);
                }
            }
        };
    }
}
