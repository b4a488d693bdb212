package dev.millrace.lanes.cuda;

import dev.millrace.engine.device.Accelerator;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.device.Session;
import dev.millrace.engine.device.Unit;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.ir.Program;
import dev.millrace.lanes.cuda.code.CudaCode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The host's GPUs. The driver starts when they are first asked for, as that can take longer than a short run. */
final class CudaDevice implements Accelerator {
    private final List<Gpu> gpus = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();
    private boolean started;

    private synchronized List<Gpu> gpus() {
        if (!started) {
            started = true;
            try {
                NativeLibrary.requireDriver();
                Gpu.openAll(gpus::add, problems::add);
            } catch (RunException | LinkageError problem) {
                problems.add("cuda is unusable: " + problem.getMessage());
            }
        }
        return gpus;
    }

    @Override
    public String type() {
        return "cuda";
    }

    @Override
    public List<Unit> units() {
        return gpus().stream()
                .filter(gpu -> gpu.loss().isEmpty())
                .map(Gpu::unit)
                .toList();
    }

    @Override
    public List<Lane> lanes() {
        return units().stream().flatMap(unit -> unit.lanes().stream()).toList();
    }

    @Override
    public List<String> problems() {
        List<String> losses =
                gpus().stream().flatMap(gpu -> gpu.loss().stream()).toList();
        return Stream.concat(problems.stream(), losses.stream()).toList();
    }

    @Override
    public List<String> notices() {
        return List.of();
    }

    @Override
    public Code generate(Program program) {
        return new CudaCode(program);
    }

    @Override
    public Session open() {
        return new CudaSession(gpus());
    }

    @Override
    public synchronized void close() {
        started = true;
        gpus.forEach(Gpu::shutDown);
    }
}
