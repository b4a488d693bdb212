package dev.millrace.lanes.cuda;

import java.lang.foreign.MemorySegment;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/** Converts between addresses and JCuda's pointers, without a copy. */
final class Address extends Pointer {
    Address(MemorySegment host) {
        super(host.address());
    }

    static CUdeviceptr onDevice(MemorySegment device) {
        return new CUdeviceptr().withByteOffset(device.address());
    }

    static long of(NativePointerObject handle) {
        return new Handle(handle).value();
    }

    private static final class Handle extends NativePointerObject {
        Handle(NativePointerObject other) {
            super(other);
        }

        long value() {
            return getNativePointer();
        }
    }
}
