package dev.millrace.perf.onnxruntime;

import ai.onnxruntime.OrtException;
import dev.millrace.perf.Contender;
import dev.millrace.perf.TensorCase;
import dev.millrace.perf.Workload;
import dev.millrace.perf.models.ModelCase;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** ONNX Runtime on tensors that are already off the heap, with its outputs pinned, so that nothing is copied. */
public final class OnnxRuntimeContender implements Contender {
    @Override
    public Map<String, Callable<Workload>> configurations(String system, String benchmark) {
        if (ModelCase.NAMES.contains(benchmark)) {
            return onModel(new ModelCase(benchmark));
        }
        TensorCase data = new TensorCase(benchmark);
        Map<String, Callable<Workload>> all = new LinkedHashMap<>();
        for (boolean byNorm : new boolean[] {false, true}) {
            byte[] model = ChainModel.of(data, byNorm);
            String form = byNorm ? ", ReduceL2" : "";
            List.of(16, 64, 128, 256, 1024)
                    .forEach(rows -> all.put(
                            "session per core, " + rows + " rows" + form,
                            () -> workload(data, model, rows, Sessions.CORES)));
            List.of(512, 4096)
                    .forEach(rows ->
                            all.put("one session, " + rows + " rows" + form, () -> workload(data, model, rows, 1)));
        }
        return all;
    }

    private static Workload workload(TensorCase data, byte[] model, int batchRows, int callers) throws OrtException {
        Sessions sessions = new Sessions(model, callers);
        return data.workload(
                sessions.batched("x", data.input, "result", data.results, batchRows, data.width), sessions);
    }

    private static Map<String, Callable<Workload>> onModel(ModelCase data) {
        Map<String, Callable<Workload>> all = new LinkedHashMap<>();
        for (int callers : new int[] {Sessions.CORES, 1}) {
            for (int rows : data.hasOpenBatch() ? List.of(64, 128, 256, 1024, 4096) : List.of(1)) {
                all.put((callers == 1 ? "one session, " : "session per core, ") + rows + " at a time", () -> {
                    Sessions sessions = new Sessions(Files.readAllBytes(data.model), callers);
                    return data.workload(
                            data.isStateful()
                                    ? sessions.keyed(data)
                                    : sessions.batched(
                                            data.inputName,
                                            data.input,
                                            data.outputName,
                                            data.results,
                                            rows,
                                            data.rowShape),
                            sessions);
                });
            }
        }
        return all;
    }
}
