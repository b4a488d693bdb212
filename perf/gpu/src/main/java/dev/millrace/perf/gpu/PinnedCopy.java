package dev.millrace.perf.gpu;

import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemFreeHost;
import static jcuda.driver.JCudaDriver.cuMemHostAlloc;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;

import dev.millrace.perf.Workload;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** The ceiling for {@code cuda-stream}: copying its input from pinned memory to the first GPU, and nothing else. */
final class PinnedCopy implements Workload {
    private final float[] input;
    private final long bytes;
    private final CUcontext context = new CUcontext();
    private final Pointer host = new Pointer();
    private final CUdeviceptr target = new CUdeviceptr();

    PinnedCopy(float[] input) {
        this.input = input;
        bytes = (long) input.length * Float.BYTES;
        JCudaDriver.setExceptionsEnabled(true);
        CUdevice device = new CUdevice();
        cuInit(0);
        cuDeviceGet(device, 0);
        cuCtxCreate(context, 0, device);
        cuMemHostAlloc(host, bytes, 0);
        cuMemAlloc(target, bytes);
        MemorySegment.ofBuffer(host.getByteBuffer(0, bytes)).copyFrom(MemorySegment.ofArray(input));
    }

    @Override
    public long run(int passes) {
        for (int pass = 0; pass < passes; pass++) {
            cuMemcpyHtoDAsync(target, host, bytes, new CUstream());
        }
        cuCtxSynchronize();
        return (long) passes * input.length;
    }

    @Override
    public void verify() {
        float[] arrived = new float[input.length];
        cuMemcpyDtoH(Pointer.to(arrived), target, bytes);
        if (!Arrays.equals(arrived, input)) {
            throw new IllegalStateException("memcpy: the device does not hold the input");
        }
    }

    @Override
    public void close() {
        cuMemFree(target);
        cuMemFreeHost(host);
        cuCtxDestroy(context);
    }
}
