package dev.millrace.lanes.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static jcuda.driver.JCudaDriver.cuCtxPopCurrent;
import static jcuda.driver.JCudaDriver.cuCtxPushCurrent;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDeviceGetAttribute;
import static jcuda.driver.JCudaDriver.cuDeviceGetCount;
import static jcuda.driver.JCudaDriver.cuDeviceGetName;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRelease;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuDriverGetVersion;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemGetInfo;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuStreamCreate;

import dev.millrace.engine.device.Lane;
import dev.millrace.engine.device.Unit;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.memory.DeviceMemory;
import dev.millrace.engine.memory.Space;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdevice_attribute;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Schedulers;

/** One GPU: its context, a lane for each of its streams, and its health. */
final class Gpu implements Space {
    /** One batch can be on its way in, one in work and one on its way out. */
    private static final int STREAMS = 3;

    /** The rest of the free memory is left for modules, graphs and cuBLAS. */
    private static final double USABLE_SHARE = 0.875;

    private final String name;
    private final CUdevice device = new CUdevice();
    private final CUcontext context = new CUcontext();
    private final Map<Lane, CUstream> streams = new LinkedHashMap<>();
    private final Map<Lane, Optional<Cublas>> cublas = new ConcurrentHashMap<>();
    private final int driverVersion;
    private final Nvrtc compiler;
    private final int architecture;
    private final Unit unit;
    private volatile @Nullable String loss;

    /** The engine, until it closes or the GPU is lost, and each run that has memory here. */
    private final Set<Object> users = new HashSet<>(Set.of(this));

    static void openAll(Consumer<Gpu> usable, Consumer<String> problems) {
        int[] version = {0};
        int[] count = {0};
        require(cuInit(0));
        require(cuDriverGetVersion(version));
        require(cuDeviceGetCount(count));
        Nvrtc compiler = Nvrtc.find(version[0]);
        for (int index = 0; index < count[0]; index++) {
            try {
                usable.accept(new Gpu(index, version[0], compiler));
            } catch (RunException problem) {
                problems.accept("cuda:" + index + " is unusable: " + problem.getMessage());
            }
        }
    }

    private Gpu(int index, int driverVersion, Nvrtc compiler) {
        this.driverVersion = driverVersion;
        this.compiler = compiler;
        name = "cuda:" + index;
        require(cuDeviceGet(device, index));
        architecture =
                compiler.architectureFor(10 * attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                        + attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
        byte[] model = new byte[256];
        require(cuDeviceGetName(model, model.length, device));
        require(cuDevicePrimaryCtxRetain(context, device));
        long[] free = {0};
        try {
            inContext(() -> {
                require(cuMemGetInfo(free, new long[1]));
                for (int i = 0; i < STREAMS; i++) {
                    CUstream stream = new CUstream();
                    require(cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING));
                    streams.put(new Lane(name, Schedulers.newSingle("millrace-cuda" + index + "." + i, true)), stream);
                }
            });
        } catch (RunException problem) {
            shutDown();
            throw problem;
        }
        unit = new Unit(name, MemorySegment.ofArray(model).getString(0), List.copyOf(streams.keySet()), (long)
                (free[0] * USABLE_SHARE));
    }

    private int attribute(int which) {
        int[] value = {0};
        require(cuDeviceGetAttribute(value, which, device));
        return value[0];
    }

    private static void require(int status) {
        if (status != CUresult.CUDA_SUCCESS) {
            throw new RunException("the driver reports " + CUresult.stringFor(status));
        }
    }

    /** Throws unless a call succeeded. The codes from an illegal address to a failed launch spoil the context for good. */
    void check(int status) {
        if (status == CUresult.CUDA_SUCCESS) {
            return;
        }
        if (status == CUresult.CUDA_ERROR_OUT_OF_MEMORY) {
            throw exhausted("the driver has no more to give");
        }
        if (loss == null && isSticky(status)) {
            loss = name + " was lost (" + CUresult.stringFor(status) + "); new runs are placed without it";
            leave(this);
        }
        throw new RunException(loss().orElse(name + " reports " + CUresult.stringFor(status)));
    }

    private static boolean isSticky(int status) {
        return switch (status) {
            case CUresult.CUDA_ERROR_ILLEGAL_ADDRESS,
                    CUresult.CUDA_ERROR_LAUNCH_TIMEOUT,
                    CUresult.CUDA_ERROR_ECC_UNCORRECTABLE,
                    CUresult.CUDA_ERROR_NVLINK_UNCORRECTABLE,
                    CUresult.CUDA_ERROR_UNKNOWN -> true;
            default ->
                status >= CUresult.CUDA_ERROR_HARDWARE_STACK_ERROR && status <= CUresult.CUDA_ERROR_LAUNCH_FAILED;
        };
    }

    /** Leaves the thread's own context as it was, since the host program may use CUDA too. */
    void inContext(Runnable calls) {
        check(cuCtxPushCurrent(context));
        try {
            calls.run();
        } finally {
            cuCtxPopCurrent(new CUcontext());
        }
    }

    void call(IntSupplier driverCall) {
        inContext(() -> check(driverCall.getAsInt()));
    }

    /** Makes calls that give something back, and whose failure is of no interest. A lost context takes it all along. */
    void release(Runnable calls) {
        if (loss == null && cuCtxPushCurrent(context) == CUresult.CUDA_SUCCESS) {
            calls.run();
            cuCtxPopCurrent(new CUcontext());
        }
    }

    Unit unit() {
        return unit;
    }

    Optional<String> loss() {
        return Optional.ofNullable(loss);
    }

    CUstream stream(Lane lane) {
        return requireNonNull(streams.get(lane));
    }

    Optional<Cublas> cublas(Lane lane) {
        return cublas.computeIfAbsent(lane, _ -> Cublas.open(driverVersion, stream(lane)));
    }

    CUmodule load(String source) {
        byte[] ptx = (compiler.compile(source, architecture) + '\0').getBytes(UTF_8);
        CUmodule module = new CUmodule();
        call(() -> cuModuleLoadData(module, ptx));
        return module;
    }

    /** Waits on a stream of its own, so that no lane's work is held up. */
    void uploadNow(MemorySegment host, MemorySegment target) {
        CUstream own = new CUstream();
        call(() -> cuStreamCreate(own, CUstream_flags.CU_STREAM_NON_BLOCKING));
        try {
            call(() ->
                    JCudaDriver.cuMemcpyHtoDAsync(Address.onDevice(target), new Address(host), host.byteSize(), own));
            call(() -> JCudaDriver.cuStreamSynchronize(own));
        } finally {
            release(() -> JCudaDriver.cuStreamDestroy(own));
        }
    }

    @Override
    public MemorySegment allocate(long bytes) {
        CUdeviceptr pointer = new CUdeviceptr();
        call(() -> cuMemAlloc(pointer, bytes));
        return DeviceMemory.at(Address.of(pointer), bytes);
    }

    @Override
    public void free(MemorySegment memory) {
        release(() -> cuMemFree(Address.onDevice(memory)));
    }

    @Override
    public RuntimeException exhausted(String figures) {
        return new DeviceMemory.ExhaustedException(name + " is out of memory: " + figures);
    }

    synchronized void join(Object user) {
        if (!users.contains(this)) {
            throw new RunException(loss().orElse(name + " has been closed"));
        }
        users.add(user);
    }

    /** The last user ends the context, which is the only way to free the memory of a lost one. */
    synchronized void leave(Object user) {
        if (users.remove(user) && users.isEmpty()) {
            release(() -> {
                cublas.values().forEach(handle -> handle.ifPresent(Cublas::close));
                streams.values().forEach(JCudaDriver::cuStreamDestroy);
            });
            cuDevicePrimaryCtxRelease(device);
        }
    }

    void shutDown() {
        leave(this);
        streams.keySet().forEach(lane -> lane.scheduler().dispose());
    }
}
