package dev.millrace.lanes.cuda;

import static jcuda.driver.JCudaDriver.cuGraphDestroy;
import static jcuda.driver.JCudaDriver.cuGraphExecDestroy;
import static jcuda.driver.JCudaDriver.cuGraphInstantiate;
import static jcuda.driver.JCudaDriver.cuGraphLaunch;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;

import dev.millrace.engine.device.Lane;
import dev.millrace.lanes.cuda.code.CudaCode;
import dev.millrace.lanes.cuda.code.Gemm;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureMode;
import org.jspecify.annotations.Nullable;

/** A program's launches on one stream. Once two batches running have had the same size, they replay as a graph. */
final class Replay implements AutoCloseable {
    /** All that the launches are given. */
    record Arguments(long table, long constants, long scratch, int rows) {}

    private final Gpu gpu;
    private final CUstream stream;
    private final List<Consumer<Arguments>> launches = new ArrayList<>();
    private @Nullable Arguments previous;
    private @Nullable Arguments captured;
    private @Nullable CUgraphExec graph;

    Replay(CudaCode code, Gpu gpu, Tenancy tenancy, Lane lane, Launcher launcher) {
        this.gpu = gpu;
        stream = gpu.stream(lane);
        String source = code.source();
        for (CudaCode.Launch launch : code.launches()) {
            Gemm gemm = launch.gemm();
            if (gemm != null && gpu.cublas(lane).isPresent()) {
                Cublas cublas = gpu.cublas(lane).orElseThrow();
                launches.add(at -> cublas.multiply(gemm, at.constants(), at.scratch(), at.rows()));
            } else {
                CUfunction function = tenancy.function(source, launch.function());
                launches.add(at -> launcher.launch(
                        function,
                        at.rows() * launch.threadsPerRow(),
                        at.table(),
                        at.constants(),
                        at.scratch(),
                        at.rows()));
            }
        }
    }

    void run(Arguments arguments) {
        if (arguments.equals(previous) && !arguments.equals(captured)) {
            capture(arguments);
        }
        previous = arguments;
        if (arguments.equals(captured)) {
            gpu.check(cuGraphLaunch(graph, stream));
        } else {
            launches.forEach(launch -> launch.accept(arguments));
        }
    }

    private void capture(Arguments arguments) {
        close();
        CUgraph recorded = new CUgraph();
        // Any other mode would forbid other lanes to allocate meanwhile.
        gpu.check(cuStreamBeginCapture(stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED));
        try {
            launches.forEach(launch -> launch.accept(arguments));
        } finally {
            gpu.check(cuStreamEndCapture(stream, recorded));
        }
        CUgraphExec instance = new CUgraphExec();
        int status = cuGraphInstantiate(instance, recorded, 0);
        cuGraphDestroy(recorded);
        gpu.check(status);
        graph = instance;
        captured = arguments;
    }

    @Override
    public void close() {
        if (graph != null) {
            gpu.release(() -> cuGraphExecDestroy(graph));
        }
        graph = null;
        captured = null;
    }
}
