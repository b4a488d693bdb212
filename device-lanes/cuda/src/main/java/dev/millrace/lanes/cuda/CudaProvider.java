package dev.millrace.lanes.cuda;

import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.DeviceProvider;

/** Brings the {@code cuda} device. */
public final class CudaProvider implements DeviceProvider {
    @Override
    public Device open(int cpuLanes) {
        return new CudaDevice();
    }
}
