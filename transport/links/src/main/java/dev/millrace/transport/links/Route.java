package dev.millrace.transport.links;

import static java.util.Objects.requireNonNull;

import io.aeron.ChannelUriStringBuilder;
import io.aeron.CommonContext;
import io.aeron.driver.Configuration;
import io.aeron.logbuffer.FrameDescriptor;
import io.aeron.logbuffer.LogBufferDescriptor;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;

/**
 * The way to a peer: by IPC through the peer's own driver if that is on this host, and otherwise by UDP.
 *
 * @param driver the one to publish through
 */
record Route(Path driver, String channel, int stream, long sharedBytes) {
    /** What IPv6 promises, less its headers. Every frame but a chunk fits in it. */
    static final int SMALLEST_MTU = 1216;

    /** A sender runs half a term ahead. UDP has a log at each end, so both media take the same memory. */
    private static final int IPC_TERM_BYTES = 4 << 20;

    private static final int UDP_TERM_BYTES = 2 << 20;
    private static final int REPLY_TERM_BYTES = 64 << 10;

    /** The most that one end of a link maps: its data's log, and that of the replies. */
    static final long LINK_BYTES = logBytes(IPC_TERM_BYTES) + logBytes(REPLY_TERM_BYTES);

    static final int UDP_STREAM = 1;

    private static final int IP4_HEADER_BYTES = 28;
    private static final int IP6_HEADER_BYTES = 48;
    private static final int SOCKET_BYTES = 4 << 20;

    static Route to(Address peer, Address own, boolean carriesData, TransportSettings settings) {
        settings.requireReachable(peer.socket());
        try {
            boolean ipc = peer.driver().isPresent()
                    && isLocal(peer)
                    && Driver.isRunning(peer.driver().get());
            int dataTerm = ipc ? IPC_TERM_BYTES : UDP_TERM_BYTES;
            int term = carriesData ? dataTerm : REPLY_TERM_BYTES;
            ChannelUriStringBuilder channel =
                    new ChannelUriStringBuilder().termLength(term).sparse(false);
            if (ipc) {
                channel.media(CommonContext.IPC_MEDIA)
                        .mtu(carriesData ? Configuration.MAX_UDP_PAYLOAD_LENGTH : SMALLEST_MTU);
                return new Route(peer.driver().get(), channel.build(), ipcStream(peer), logBytes(term));
            }
            channel.media(CommonContext.UDP_MEDIA)
                    .endpoint(peer.endpoint())
                    .networkInterface(sendingInterface(own))
                    .mtu(carriesData ? mtu(peer, settings.mtu()) : SMALLEST_MTU)
                    .socketSndbufLength(granted(StandardSocketOptions.SO_SNDBUF))
                    .linger(TimeUnit.SECONDS.toNanos(1));
            return new Route(own.driver().orElseThrow(), channel.build(), UDP_STREAM, logBytes(term));
        } catch (IOException failure) {
            throw new LinkException("there is no route to " + peer.endpoint(), failure);
        }
    }

    /** The channel on which a transport takes datagrams. */
    static String listening(Address own) throws IOException {
        int socketBytes = granted(StandardSocketOptions.SO_RCVBUF);
        return new ChannelUriStringBuilder()
                .media(CommonContext.UDP_MEDIA)
                .endpoint(own.endpoint())
                .socketRcvbufLength(socketBytes)
                .receiverWindowLength(Math.max(socketBytes / 2, Configuration.MAX_UDP_PAYLOAD_LENGTH))
                .rejoin(false)
                .build();
    }

    /** Transports that share an external driver differ in this. */
    static int ipcStream(Address address) {
        return address.endpoint().hashCode();
    }

    void requireSpace() {
        Driver.requireSpace(driver, sharedBytes, "one more link");
    }

    boolean isIpc() {
        return channel.startsWith(CommonContext.IPC_CHANNEL);
    }

    /** The longest datagram that leaves for the peer in one piece. */
    static int mtu(Address peer, OptionalInt chosen) throws IOException {
        int bytes = chosen.isPresent() ? chosen.getAsInt() : interfaceMtu(peer);
        return Math.clamp(bytes, SMALLEST_MTU, Configuration.MAX_UDP_PAYLOAD_LENGTH) & -FrameDescriptor.FRAME_ALIGNMENT;
    }

    private static int interfaceMtu(Address peer) throws IOException {
        // Connecting a datagram socket sends nothing, but looks up the route.
        try (DatagramChannel probe = DatagramChannel.open()) {
            InetAddress from = isLocal(peer)
                    ? InetAddress.getLoopbackAddress()
                    : requireNonNull(
                            ((InetSocketAddress) probe.connect(peer.socket()).getLocalAddress()).getAddress());
            return requireNonNull(NetworkInterface.getByInetAddress(from)).getMTU()
                    - (peer.host() instanceof Inet6Address ? IP6_HEADER_BYTES : IP4_HEADER_BYTES);
        }
    }

    private static boolean isLocal(Address address) throws IOException {
        InetAddress host = address.host();
        return host.isLoopbackAddress() || NetworkInterface.getByInetAddress(host) != null;
    }

    /** Without one, Aeron would bind its sending sockets to every address. No interface lists the likes of 127.0.0.2. */
    private static String sendingInterface(Address own) throws IOException {
        InetAddress host = own.host();
        InetAddress listed = NetworkInterface.getByInetAddress(host) == null ? InetAddress.getLoopbackAddress() : host;
        return new Address(new InetSocketAddress(listed, 0), Optional.empty()).endpoint();
    }

    /** The system caps socket buffers silently, and a window beyond them would lose packets. */
    private static int granted(SocketOption<Integer> buffer) throws IOException {
        try (DatagramChannel probe = DatagramChannel.open()) {
            return Math.min(SOCKET_BYTES, probe.setOption(buffer, SOCKET_BYTES).getOption(buffer));
        }
    }

    private static long logBytes(int termBytes) {
        return LogBufferDescriptor.computeLogLength(termBytes, LogBufferDescriptor.PAGE_MIN_SIZE);
    }
}
