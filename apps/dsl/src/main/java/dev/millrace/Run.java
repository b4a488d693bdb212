package dev.millrace;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.device.Device;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.runtime.Execution;
import dev.millrace.engine.runtime.Summary;
import dev.millrace.scheduler.Explanation;
import java.util.List;
import java.util.concurrent.ExecutionException;
import reactor.core.publisher.Mono;

/** A pipeline that has been started. */
public final class Run {
    final Execution execution;

    private final List<Device> devices;

    Run(Execution execution, List<Device> devices) {
        this.devices = devices;
        this.execution = execution;
    }

    /** Waits for the end, and throws a {@link RunException} if the run failed. An interrupt cancels the run. */
    public Summary await() {
        try {
            return execution.end().get();
        } catch (ExecutionException failed) {
            throw JavaValues.unchecked(requireNonNull(failed.getCause()));
        } catch (InterruptedException interrupt) {
            cancel();
            Thread.currentThread().interrupt();
            throw new RunException("the run was cancelled, as the wait for it was interrupted", interrupt);
        }
    }

    /** Signals once all outputs are final and all memory is free. Cancelling the Mono leaves the run alone. */
    public Mono<Summary> end() {
        return Mono.fromFuture(execution::end);
    }

    /**
     * Ends the sources, and lets the rows that they have read reach the sinks. A finite run that is stopped early
     * leaves its output files as they were.
     */
    public Run stop() {
        execution.stop();
        return this;
    }

    /** Ends the run at once, as a failure. */
    public void cancel() {
        execution.cancel();
    }

    public Summary progress() {
        return execution.progress();
    }

    /** Whether every stream that is written has a known end. */
    public boolean isFinite() {
        return execution.plan().isFinite();
    }

    /** The plan, with the measurements so far. */
    public Explanation explain() {
        return new Explanation(execution.plan(), progress(), devices);
    }
}
