package dev.millrace.lanes.cpu;

import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.DeviceProvider;

/** Brings the {@code cpu} device. */
public final class CpuProvider implements DeviceProvider {
    @Override
    public Device open(int cpuLanes) {
        return new CpuDevice(cpuLanes);
    }
}
