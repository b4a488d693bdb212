package dev.millrace.transport.store;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The addresses of a store's servers. Each also uses the UDP port {@value #LOG_PORT_OFFSET} above its own, unless it is alone. */
public record Members(List<InetSocketAddress> addresses) {
    public static final int DEFAULT_PORT = 7420;
    static final int LOG_PORT_OFFSET = 1000;
    private static final int LAST_PORT = 65_535;
    private static final Pattern SYNTAX = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");

    public Members {
        addresses = List.copyOf(addresses);
        if (Set.copyOf(addresses).size() < addresses.size()) {
            throw new PipelineException("a coordinator is named twice");
        }
    }

    /** Reads {@code HOST[:PORT]}, or several with commas between. */
    public static Members parse(String text) {
        return new Members(Stream.of(text.split(",", -1)).map(Members::parseOne).toList());
    }

    private static InetSocketAddress parseOne(String text) {
        Matcher parts = SYNTAX.matcher(text.strip());
        int port = parts.matches() ? portOf(parts.group(2)) : 0;
        if (port < 1 || port > LAST_PORT) {
            throw new PipelineException(Messages.quote(text) + " is not an address such as 127.0.0.1:" + DEFAULT_PORT);
        }
        InetSocketAddress address = new InetSocketAddress(requireNonNull(parts.group(1)), port);
        if (address.isUnresolved() || requireNonNull(address.getAddress()).isAnyLocalAddress()) {
            throw new PipelineException(Messages.quote(text) + " does not name a host that can be reached");
        }
        return address;
    }

    private static int portOf(@Nullable String digits) {
        return digits == null ? DEFAULT_PORT : Integer.parseInt(digits);
    }

    /** A host and port as Aeron spells them. */
    public static String endpoint(InetAddress host, int port) {
        String name = host.getHostAddress();
        return (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
    }

    public InetAddress host(int member) {
        return requireNonNull(addresses.get(member).getAddress());
    }

    public String endpoint(int member) {
        return endpoint(host(member), addresses.get(member).getPort());
    }

    /** A port of the system's choosing on a member's host. */
    String anyPort(int member) {
        return endpoint(host(member), 0);
    }

    String forClients() {
        return each(member -> member + "=" + endpoint(member), ",");
    }

    /** Clients, consensus and the archive are streams of one port. The log cannot share its socket. */
    String forConsensus() {
        return each(
                member -> String.join(
                        ",",
                        String.valueOf(member),
                        endpoint(member),
                        endpoint(member),
                        logEndpoint(member),
                        anyPort(member),
                        endpoint(member)),
                "|");
    }

    private String logEndpoint(int member) {
        InetSocketAddress own = addresses.get(member);
        if (addresses.size() > 1 && own.getPort() + LOG_PORT_OFFSET > LAST_PORT) {
            throw new PipelineException("the port of " + endpoint(member) + " is too high, as the one "
                    + LOG_PORT_OFFSET + " above it is used too");
        }
        return endpoint(host(member), addresses.size() == 1 ? 0 : own.getPort() + LOG_PORT_OFFSET);
    }

    private String each(IntFunction<String> spell, String separator) {
        return IntStream.range(0, addresses.size()).mapToObj(spell).collect(Collectors.joining(separator));
    }

    @Override
    public String toString() {
        return each(this::endpoint, ",");
    }
}
