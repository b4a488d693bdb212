package dev.millrace.engine.runtime;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Signal;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.device.Accelerator;
import dev.millrace.engine.device.Session;
import dev.millrace.engine.graph.OperatorStep;
import dev.millrace.engine.graph.RowStep;
import dev.millrace.engine.graph.SinkStep;
import dev.millrace.engine.graph.SourceStep;
import dev.millrace.engine.graph.TransformStep;
import dev.millrace.engine.plan.Chain;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import reactor.core.publisher.Flux;

/** Builds the Reactor pipeline of a plan, and holds its moving parts. */
final class Wiring {

    private final Execution run;
    private final Gate gate;
    private final List<SourceDriver> sources = new CopyOnWriteArrayList<>();
    private final List<SinkDriver> sinks = new CopyOnWriteArrayList<>();
    private final List<ChainRunner> chains = new ArrayList<>();
    private final Map<Accelerator, Session> sessions = new HashMap<>();

    Wiring(Execution run, Gate gate) {
        this.run = run;
        this.gate = gate;
    }

    /** Connects the stages, and then starts the sources. */
    void start(List<Meter> meters) {
        int[] readers = new int[meters.size()];
        meters.forEach(meter -> meter.stage().inputs().forEach(edge -> readers[edge.from()]++));
        boolean offloads = meters.stream().anyMatch(meter -> meter.stage().isOffloaded());
        List<Flux<Signal>> outputs = new ArrayList<>();
        for (Meter meter : meters) {
            List<Flux<Signal>> inputs = meter.stage().inputs().stream()
                    .map(edge -> project(
                            outputs.get(edge.from()), meters.get(edge.from()).output(), edge.schema()))
                    .map(input ->
                            offloads && !meter.stage().isOffloaded() ? input.map(Wiring::withoutDeviceCopies) : input)
                    .map(input -> input.doOnCancel(meter::abandonInput))
                    .toList();
            outputs.add(connect(meter, inputs, readers[outputs.size()]));
        }
        sources.forEach(SourceDriver::start);
    }

    private Flux<Signal> connect(Meter meter, List<Flux<Signal>> inputs, int readers) {
        return switch (meter.stage().step()) {
            case SourceStep source -> {
                sources.add(new SourceDriver(source, meter, readers, gate));
                yield sources.getLast().output();
            }
            case SinkStep sink -> {
                sinks.add(new SinkDriver(run.outputs().open(sink, meter.stage()), meter, run, gate));
                sinks.getLast().start(inputs.getFirst());
                yield Flux.empty();
            }
            case OperatorStep step ->
                new OperatorDriver(step.open(meter), meter, readers, gate).connect(inputs, run::fail);
            case TransformStep step ->
                replicate(
                        Replicated.Work.atOnce((batch, _) -> step.apply(batch, meter)),
                        meter,
                        inputs.getFirst(),
                        readers);
            case RowStep _ ->
                replicate(load(requireNonNull(meter.stage().chain()), meter), meter, inputs.getFirst(), readers);
        };
    }

    private Replicated.Work load(Chain chain, Meter meter) {
        if (meter.device() instanceof Accelerator device) {
            return new OffloadRunner(chain, meter, sessions.computeIfAbsent(device, Accelerator::open));
        }
        chains.add(new ChainRunner(chain, meter));
        return Replicated.Work.atOnce(chains.getLast()::apply);
    }

    /** A batch that waits on the host must not keep a device's memory. */
    private static Signal withoutDeviceCopies(Signal signal) {
        Signal bare = signal instanceof Batch batch
                ? batch.withColumns(batch.columns().stream().map(Column::share).toList())
                : signal;
        signal.release();
        return bare;
    }

    private Flux<Signal> replicate(Replicated.Work work, Meter meter, Flux<Signal> input, int readers) {
        Flux<Signal> results = new Replicated(work, meter, gate).connect(input);

        return !meter.flow().relayed()
                ? results
                : new OperatorDriver(new PassThrough(), meter.unmetered(), readers, gate)
                        .connect(List.of(results), run::fail);
    }

    private static Flux<Signal> project(Flux<Signal> signals, Schema from, Schema to) {
        int[] kept = from.indexesOf(to.names());
        return from.equals(to)
                ? signals
                : signals.map(signal -> {
                    Signal narrowed = signal instanceof Batch batch ? batch.viewColumns(kept) : signal;
                    signal.release();
                    return narrowed;
                });
    }

    void stopSources() {
        sources.forEach(SourceDriver::stop);
    }

    boolean wasCutShort() {
        return sources.stream().anyMatch(SourceDriver::wasCutShort);
    }

    void halt() {
        sources.forEach(SourceDriver::halt);
        sinks.forEach(SinkDriver::halt);
    }

    /** Releases the kernels' memory. No task may be running. */
    void close() {
        chains.forEach(ChainRunner::close);
        sessions.values().forEach(Session::close);
    }
}
