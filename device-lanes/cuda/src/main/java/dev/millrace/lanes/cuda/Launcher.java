package dev.millrace.lanes.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;

import dev.millrace.lanes.cuda.code.CudaCode;
import dev.millrace.lanes.cuda.code.Housekeeping;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;

/** Launches kernels on one stream, with arguments in native memory, which JCuda passes on ten times as fast. */
final class Launcher {
    private static final int MOST_WORDS = Housekeeping.BOUND_AT_ONCE + 2;

    private final Gpu gpu;
    private final CUstream stream;
    private final MemorySegment words = Arena.ofAuto().allocate(JAVA_LONG, MOST_WORDS);
    private final MemorySegment pointers = Arena.ofAuto().allocate(JAVA_LONG, MOST_WORDS);
    private final Address parameters = new Address(pointers);

    Launcher(Gpu gpu, CUstream stream) {
        this.gpu = gpu;
        this.stream = stream;
        for (int i = 0; i < MOST_WORDS; i++) {
            pointers.setAtIndex(JAVA_LONG, i, words.address() + (long) i * Long.BYTES);
        }
    }

    /** Every parameter is 64 bits wide, except that the last may be a structure of the remaining words. */
    void launch(CUfunction function, long threads, long... arguments) {
        MemorySegment.copy(arguments, 0, words, JAVA_LONG, 0, arguments.length);
        int blocks = Math.toIntExact(Math.ceilDiv(threads, CudaCode.BLOCK));
        gpu.call(() -> cuLaunchKernel(function, blocks, 1, 1, CudaCode.BLOCK, 1, 1, 0, stream, parameters, null));
    }
}
