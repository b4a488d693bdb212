package dev.millrace.lanes.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.millrace.lanes.cuda.code.Gemm;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import jcuda.driver.CUstream;

/** cuBLAS on one stream. Its default mode keeps full f32 precision. */
final class Cublas implements AutoCloseable {
    private static final MemorySegment ONE = Arena.global().allocateFrom(JAVA_FLOAT, 1);
    private static final MemorySegment ZERO = Arena.global().allocateFrom(JAVA_FLOAT, 0);

    private final NativeLibrary library;
    private final MemorySegment handle;

    private Cublas(NativeLibrary library, CUstream stream) {
        this.library = library;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment created = arena.allocate(ADDRESS);
            library.call("cublasCreate_v2", created);
            handle = created.get(ADDRESS, 0);
        }
        library.call("cublasSetStream_v2", handle, Address.of(stream));
    }

    static Optional<Cublas> open(int driverVersion, CUstream stream) {
        return NativeLibrary.find("cublas", driverVersion / 1000)
                .findFirst()
                .map(library -> new Cublas(library, stream));
    }

    /** cuBLAS is column-major, so it is asked for the transpose of the product. */
    void multiply(Gemm gemm, long constants, long scratch, int rows) {
        library.call(
                "cublasSgemm_v2",
                handle,
                gemm.transposed() ? 1 : 0,
                0,
                gemm.n(),
                Math.multiplyExact(rows, gemm.m()),
                gemm.k(),
                ONE,
                constants + gemm.weights(),
                gemm.transposed() ? gemm.k() : gemm.n(),
                scratch + rows * gemm.left(),
                gemm.k(),
                ZERO,
                scratch + rows * gemm.result(),
                gemm.n());
    }

    @Override
    public void close() {
        library.status("cublasDestroy_v2", handle);
    }
}
