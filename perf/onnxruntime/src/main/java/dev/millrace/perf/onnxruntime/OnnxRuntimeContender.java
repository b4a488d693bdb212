package dev.millrace.perf.onnxruntime;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.millrace.perf.Contender;
import dev.millrace.perf.TensorCase;
import dev.millrace.perf.Workload;
import java.lang.foreign.Arena;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** ONNX Runtime on tensors that are already off the heap, with its outputs pinned, so that nothing is copied. */
public final class OnnxRuntimeContender implements Contender {
    private static final int CORES = Runtime.getRuntime().availableProcessors();

    private final OrtEnvironment environment = OrtEnvironment.getEnvironment();

    @Override
    public Map<String, Callable<Workload>> configurations(String system, String benchmark) {
        TensorCase data = new TensorCase(benchmark);
        Map<String, Callable<Workload>> all = new LinkedHashMap<>();
        for (boolean byNorm : new boolean[] {false, true}) {
            byte[] model = ChainModel.of(data, byNorm);
            String form = byNorm ? ", ReduceL2" : "";
            List.of(16, 64, 128, 256, 1024)
                    .forEach(rows -> all.put(
                            "session per core, " + rows + " rows" + form, () -> workload(data, model, rows, CORES)));
            List.of(512, 4096)
                    .forEach(rows ->
                            all.put("one session, " + rows + " rows" + form, () -> workload(data, model, rows, 1)));
        }
        return all;
    }

    private Workload workload(TensorCase data, byte[] model, int batchRows, int callers) throws OrtException {
        FloatBuffer input = direct(data.input.length).put(data.input);
        FloatBuffer output = direct(data.results.length);
        List<OnnxTensor> inputs = batches(input, batchRows, data.width);
        List<OnnxTensor> outputs = batches(output, batchRows, data.resultWidth);
        List<OrtSession> sessions = new ArrayList<>();
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.setIntraOpNumThreads(CORES / callers);
            while (sessions.size() < callers) {
                sessions.add(environment.createSession(model, options));
            }
        }
        ExecutorService threads = Executors.newFixedThreadPool(callers);
        return data.workload(
                passes -> {
                    output.put(0, data.results);
                    AtomicLong next = new AtomicLong();
                    List<Callable<Boolean>> tasks = sessions.stream()
                            .<Callable<Boolean>>map(session -> () -> {
                                for (long call = next.getAndIncrement();
                                        call < (long) passes * inputs.size();
                                        call = next.getAndIncrement()) {
                                    int batch = (int) (call % inputs.size());
                                    session.run(Map.of("x", inputs.get(batch)), Map.of("result", outputs.get(batch)))
                                            .close();
                                }
                                return true;
                            })
                            .toList();
                    for (Future<Boolean> done : threads.invokeAll(tasks)) {
                        done.get();
                    }
                    output.get(0, data.results);
                },
                () -> {
                    threads.close();
                    Stream.concat(inputs.stream(), outputs.stream()).forEach(OnnxTensor::close);
                    for (OrtSession session : sessions) {
                        session.close();
                    }
                });
    }

    private List<OnnxTensor> batches(FloatBuffer all, int rows, int width) throws OrtException {
        List<OnnxTensor> batches = new ArrayList<>();
        for (int at = 0; at < all.capacity(); at += rows * width) {
            batches.add(OnnxTensor.createTensor(environment, all.slice(at, rows * width), new long[] {rows, width}));
        }
        return batches;
    }

    private static FloatBuffer direct(int length) {
        return Arena.ofAuto()
                .allocate((long) length * Float.BYTES, 64)
                .asByteBuffer()
                .order(ByteOrder.nativeOrder())
                .asFloatBuffer();
    }
}
