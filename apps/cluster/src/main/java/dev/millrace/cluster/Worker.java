package dev.millrace.cluster;

import dev.millrace.cluster.Records.*;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.DeviceProvider;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.plan.Settings;
import dev.millrace.scheduler.Host;
import dev.millrace.spi.Access;
import dev.millrace.transport.store.StoreSession;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Offers this process's devices to a cluster, and runs the parts of pipelines that it is assigned. When its lease ends
 * it drops them all, and joins again as a new worker, under the same name if it can.
 */
public final class Worker {

    private static final Duration RETRY = Duration.ofMillis(500);

    /** A worker that was killed keeps its name until its lease lapses. */
    private static final Duration NAME_PATIENCE = Duration.ofSeconds(15);

    private static final Duration LEAVING_PATIENCE = Duration.ofSeconds(20);

    private final Network network;
    private final Settings settings;
    private final boolean measures;
    private final Consumer<String> log;
    private final Changes changes = new Changes();
    private final Map<String, Errand> errands = new HashMap<>();
    private final WorkerName name;
    private volatile @Nullable Instant leavesBy;

    /**
     * @param name null for the first of {@code w1}, {@code w2}, ... that is free
     * @param memoryBytes the most that one run may take
     */
    public Worker(Access access, @Nullable String name, int lanes, long memoryBytes, Consumer<String> log) {
        this(Network.of(access, Network.logging(log)), name, lanes, memoryBytes, true, log);
    }

    Worker(
            Network network,
            @Nullable String name,
            int lanes,
            long memoryBytes,
            boolean measures,
            Consumer<String> log) {
        this.network = network;
        this.name = new WorkerName(name);
        settings = new Settings(lanes, memoryBytes, Integer.MAX_VALUE, Duration.ZERO, null);
        this.measures = measures;
        this.log = log;
    }

    /** Takes no new work, and ends once its runs have moved or ended, or after 20 seconds. Any thread may call it. */
    public void leave() {
        leaveWithin(LEAVING_PATIENCE);
    }

    void leaveWithin(Duration patience) {
        leavesBy = Instant.now().plus(patience);
        changes.signal();
    }

    /** Works until it has left. It waits for a coordinator that is not there, but throws if one refuses it. */
    public void run() throws InterruptedException {
        List<Device> devices = DeviceProvider.openAll(settings.lanes());
        try {
            String machine = network.own().getHostAddress();
            Host host = measures ? Host.measured("", machine, devices) : Host.typical("", machine, devices);
            String waitingFor = "";
            while (leavesBy == null) {
                try (Membership membership =
                        new Membership(network, id -> List.of(Records.PARTS + id + "/"), changes)) {
                    serve(membership, enrol(membership, host), devices);
                    waitingFor = "";
                } catch (StoreSession.RefusedException refusal) {
                    throw new PipelineException(Messages.reason(refusal), refusal);
                } catch (IOException problem) {
                    if (leavesBy == null && !Messages.reason(problem).equals(waitingFor)) {
                        waitingFor = Messages.reason(problem);
                        log.accept(waitingFor + "; trying again");
                    }
                    changes.await(() -> leavesBy != null, RETRY);
                }
            }
        } finally {
            devices.forEach(Device::close);
        }
    }

    private Enrolment enrol(Membership membership, Host devices) throws IOException, InterruptedException {
        Function<String, Enrolment> named = tried -> new Enrolment(
                membership.id,
                new Host(tried, devices.machine(), devices.offers()),
                membership.address(),
                Records.VERSION,
                false);
        WorkerName.Registry registry = tried -> {
            if (leavesBy != null) {
                throw new IOException("it was told to leave before it had joined");
            }
            return membership.claim(Records.WORKERS + tried, named.apply(tried));
        };
        Enrolment own = named.apply(name.claim(registry, NAME_PATIENCE));
        log.accept(own.host().name() + " has joined " + network.coordinators() + " with "
                + Messages.list(own.host().devices()));
        return own;
    }

    private void serve(Membership membership, Enrolment own, List<Device> devices) throws InterruptedException {
        Errand.Means means = new Errand.Means(own.host().name(), devices, settings.lanes(), settings.memoryBytes());
        boolean announced = false;
        try {
            for (long seen = changes.count(); membership.ending().isEmpty(); seen = changes.count()) {
                follow(membership, means);
                Instant deadline = leavesBy;
                if (deadline != null && (errands.isEmpty() || !Instant.now().isBefore(deadline))) {
                    log.accept(means.name() + " has left");
                    return;
                }
                if (deadline != null && !announced) {
                    announced = true;
                    membership.write(
                            Records.WORKERS + means.name(),
                            new Enrolment(own.lease(), own.host(), own.address(), own.version(), true));
                }
                changes.awaitAfter(seen, deadline == null ? Changes.FOR_EVER : RETRY);
            }
            log.accept(membership.ending().orElseThrow() + "; dropping all work, and joining again");
        } finally {
            errands.values().forEach(Errand::release);
            errands.values().forEach(errand -> errand.outcome().join());
            errands.clear();
        }
    }

    /** Runs just the parts that the store assigns. */
    @SuppressWarnings("FutureReturnValueIgnored") // An outcome is never a failure.
    private void follow(Membership membership, Errand.Means means) {
        Map<String, Assignment> assigned = membership.read(Records.PARTS + membership.id + "/", Assignment.class);
        assigned.forEach((epoch, assignment) -> errands.computeIfAbsent(epoch, _ -> {
            String part = "its part of " + Messages.quote(assignment.pipeline());
            log.accept(means.name() + " starts " + part);
            Errand errand = new Errand(means, membership.transport, epoch, assignment.client());
            errand.outcome().thenAccept(outcome -> {
                log.accept(means.name() + " has freed " + part + ", which " + outcome);
                changes.signal();
            });
            return errand;
        }));
        errands.forEach((epoch, errand) -> {
            if (!assigned.containsKey(epoch)) {
                errand.release();
            }
        });
        errands.entrySet()
                .removeIf(entry -> !assigned.containsKey(entry.getKey())
                        && entry.getValue().outcome().isDone());
    }
}
