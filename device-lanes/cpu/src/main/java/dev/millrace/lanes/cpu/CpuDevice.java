package dev.millrace.lanes.cpu;

import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.Kernel;
import dev.millrace.engine.device.Lane;
import dev.millrace.engine.device.Unit;
import dev.millrace.engine.device.Update;
import dev.millrace.engine.ir.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import reactor.core.scheduler.Schedulers;

/** One thread for each lane, parked when idle. */
final class CpuDevice implements Device {
    private final List<Lane> lanes;

    CpuDevice(int count) {
        lanes = IntStream.range(0, count)
                .mapToObj(index -> new Lane("cpu:" + index, Schedulers.newSingle("millrace-cpu" + index, true)))
                .toList();
    }

    @Override
    public String type() {
        return "cpu";
    }

    @Override
    public List<Lane> lanes() {
        return lanes;
    }

    @Override
    public List<Unit> units() {
        String model =
                System.getProperty("os.arch") + " core" + (Simd.BITS == 0 ? "" : " with " + Simd.BITS + "-bit vectors");
        return lanes.stream()
                .map(lane -> new Unit(lane.toString(), model, List.of(lane), Long.MAX_VALUE))
                .toList();
    }

    @Override
    public Kernel compile(Program program) {
        return new CpuKernel(program, Tiered::of);
    }

    @Override
    public Update.Compiled compile(Update update) {
        return UpdateLoop.compile(update, Tiered::of);
    }

    @Override
    public List<String> notices() {
        List<String> notices = new ArrayList<>();
        if (Simd.BITS == 0) {
            notices.add(
                    "kernels run as scalar code, several times slower; start Java with --add-modules jdk.incubator.vector");
        }
        if (!CpuDevice.class.getModule().isNativeAccessEnabled()) {
            notices.add("kernels address off-heap memory; start Java with --enable-native-access=ALL-UNNAMED");
        }
        return notices;
    }

    @Override
    public void close() {
        lanes.forEach(lane -> lane.scheduler().dispose());
    }
}
