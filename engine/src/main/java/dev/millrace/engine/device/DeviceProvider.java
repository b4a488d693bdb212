package dev.millrace.engine.device;

/** Brings a type of device. Providers are found through {@link java.util.ServiceLoader}. */
public interface DeviceProvider {
    /** Opens the device for one engine, which wants this many CPU lanes. */
    Device open(int cpuLanes);
}
