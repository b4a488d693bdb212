package dev.millrace.lanes.tracing;

import dev.millrace.engine.device.Accelerator;
import dev.millrace.engine.device.Device;
import dev.millrace.engine.device.DeviceProvider;
import dev.millrace.lanes.cuda.CudaProvider;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Brings the type {@code trace}: the CUDA devices, with each copy and launch recorded. */
public final class TracingProvider implements DeviceProvider {
    /** What every tracing device has done, such as {@code upload 64}. */
    public static final List<String> EVENTS = Collections.synchronizedList(new ArrayList<>());

    /** A device that has no more than this for any one column, though it claims to. */
    public static final AtomicLong LARGEST_ALLOCATION = new AtomicLong(Long.MAX_VALUE);

    @Override
    public Device open(int cpuLanes) {
        return new TracingDevice((Accelerator) new CudaProvider().open(cpuLanes));
    }
}
