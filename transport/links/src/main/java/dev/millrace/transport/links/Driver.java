package dev.millrace.transport.links;

import dev.millrace.engine.data.Units;
import io.aeron.Aeron;
import io.aeron.CncFileDescriptor;
import io.aeron.CommonContext;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.NoOpLock;
import org.jspecify.annotations.Nullable;

/** An Aeron media driver, embedded in this process or running outside it. Nothing here ever ends the JVM. */
public final class Driver implements AutoCloseable {
    /** The control file and loss report of an embedded driver, rounded up. */
    static final long OWN_BYTES = 13 << 20;

    /** Room for 8192 counters, of which a link takes about a dozen. The default would take 40 MiB. */
    private static final int COUNTER_BYTES = 1 << 20;

    /** For other clients' channels that name none. */
    private static final int DEFAULT_TERM_BYTES = 4 << 20;

    private static final Duration ALIVE_WITHIN = Duration.ofSeconds(10);

    private final TransportSettings settings;
    private final Path directory;
    private final @Nullable DriverHome home;
    private final @Nullable MediaDriver embedded;

    private Driver(
            TransportSettings settings, Path directory, @Nullable DriverHome home, @Nullable MediaDriver embedded) {
        this.settings = settings;
        this.directory = directory;
        this.home = home;
        this.embedded = embedded;
    }

    /** A driver for other uses of Aeron than links. An embedded one gets a thread of its own. */
    public static Driver start(TransportSettings settings) {
        return start(settings, ThreadingMode.SHARED);
    }

    static Driver start(TransportSettings settings, ThreadingMode threading) {
        if (!Object.class.getModule().isExported("jdk.internal.misc", Driver.class.getModule())) {
            throw new LinkException("links need the JVM flag --add-opens java.base/jdk.internal.misc=ALL-UNNAMED");
        }
        if (settings.externalDriver()) {
            requireRunning(settings.directory());
            return new Driver(settings, settings.directory(), null, null);
        }
        DriverHome home = null;
        try {
            home = new DriverHome(settings.directory());
            requireSpace(settings.directory(), OWN_BYTES + Route.LINK_BYTES, "the media driver and one link");
            return new Driver(settings, home.directory(), home, launch(settings, home.directory(), threading));
        } catch (IOException | RuntimeException failure) {
            CloseHelper.close(home);
            throw new LinkException("cannot start a media driver", failure);
        }
    }

    private static MediaDriver launch(TransportSettings settings, Path directory, ThreadingMode threading) {
        return MediaDriver.launch(new MediaDriver.Context()
                .aeronDirectoryName(directory.toString())
                .threadingMode(threading)
                .sharedIdleStrategy(idleStrategy())
                .sharedThreadFactory(Thread.ofPlatform().daemon().factory())
                .errorHandler(settings.problems()::accept)
                .counterValuesBufferLength(COUNTER_BYTES)
                .lowStorageWarningThreshold(0)
                // A page of a sparse file that there is no room for would fault in the middle of a copy.
                .termBufferSparseFile(false)
                .publicationTermBufferLength(DEFAULT_TERM_BYTES)
                .ipcTermBufferLength(DEFAULT_TERM_BYTES));
    }

    /** Spins briefly, and then sleeps for twice as long each time, up to 4 ms. */
    private static IdleStrategy idleStrategy() {
        return new BackoffIdleStrategy(10, 20, TimeUnit.MICROSECONDS.toNanos(16), TimeUnit.MILLISECONDS.toNanos(4));
    }

    static boolean isRunning(Path directory) {
        return Files.isWritable(directory.resolve(CncFileDescriptor.CNC_FILE))
                && CommonContext.isDriverActive(directory.toFile(), ALIVE_WITHIN.toMillis(), _ -> {});
    }

    /** Aeron's own connect would wait out its timeout. */
    static void requireRunning(Path directory) {
        if (!isRunning(directory)) {
            throw new LinkException("no media driver is running in " + directory);
        }
    }

    /** Refuses at once what would otherwise run out of shared memory part of the way, in embedded drivers on this host. */
    public static void requireSpace(TransportSettings settings, int drivers, int links, long more, String purpose) {
        if (!settings.externalDriver()) {
            requireSpace(settings.directory(), drivers * OWN_BYTES + links * Route.LINK_BYTES + more, purpose);
        }
    }

    static void requireSpace(Path directory, long bytes, String purpose) {
        long free = directory.toFile().getUsableSpace();
        if (free < bytes) {
            throw new LinkException("too little shared memory in " + directory + ": " + Units.formatSize(bytes)
                    + " is needed for " + purpose + ", and " + Units.formatSize(free)
                    + " is free. Enlarge it (in Docker, with --shm-size), or give the driver another directory");
        }
    }

    public Path directory() {
        return directory;
    }

    /** The settings for a new client of this driver, whose errors go to the listener for problems. */
    public Aeron.Context clientContext() {
        return new Aeron.Context()
                .aeronDirectoryName(directory.toString())
                .errorHandler(settings.problems()::accept)
                .subscriberErrorHandler(settings.problems()::accept);
    }

    /** The settings for a client that one thread drives in turn with this driver. It may be another driver's client. */
    Aeron.Context invokedClientContext(Path ofDriver) {
        requireRunning(ofDriver);
        return clientContext()
                .aeronDirectoryName(ofDriver.toString())
                .useConductorAgentInvoker(true)
                .clientLock(NoOpLock.INSTANCE)
                .awaitingIdleStrategy(idleStrategy())
                .driverAgentInvoker(embedded == null ? null : embedded.sharedAgentInvoker());
    }

    /** One step of a driver that has no thread of its own. */
    int work() {
        return embedded == null ? 0 : embedded.sharedAgentInvoker().invoke();
    }

    @Override
    public void close() {
        CloseHelper.closeAll(embedded, home);
    }
}
