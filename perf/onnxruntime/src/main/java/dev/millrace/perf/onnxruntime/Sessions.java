package dev.millrace.perf.onnxruntime;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.millrace.perf.TensorCase;
import dev.millrace.perf.models.ModelCase;
import java.lang.foreign.Arena;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A session for each of some threads, which share the cores. All tensors are made before the first pass. */
final class Sessions implements AutoCloseable {
    static final int CORES = Runtime.getRuntime().availableProcessors();

    private interface Task {
        void run(OrtSession session) throws OrtException;
    }

    private final OrtEnvironment environment = OrtEnvironment.getEnvironment();
    private final List<OrtSession> sessions = new ArrayList<>();
    private final List<OnnxTensor> tensors = new ArrayList<>();
    private final ExecutorService threads;

    Sessions(byte[] model, int callers) throws OrtException {
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.setIntraOpNumThreads(CORES / callers);
            options.addConfigEntry("session.set_denormal_as_zero", "1");
            while (sessions.size() < callers) {
                sessions.add(environment.createSession(model, options));
            }
        }
        threads = Executors.newFixedThreadPool(callers);
    }

    /** Passes of a model without state, where each thread takes the next batch. */
    TensorCase.Passes batched(
            String inputName, float[] input, String outputName, float[] results, int batchRows, int... rowShape)
            throws OrtException {
        FloatBuffer output = direct(results.length);
        List<OnnxTensor> inputs = cut(direct(input.length).put(input), batchRows, rowShape);
        List<OnnxTensor> outputs = cut(output, batchRows, results.length / inputs.size() / batchRows);
        return passes -> {
            output.put(0, results);
            AtomicLong next = new AtomicLong();
            onAll(session -> {
                for (long call = next.getAndIncrement();
                        call < (long) passes * inputs.size();
                        call = next.getAndIncrement()) {
                    int batch = (int) (call % inputs.size());
                    session.run(Map.of(inputName, inputs.get(batch)), Map.of(outputName, outputs.get(batch)))
                            .close();
                }
            });
            output.get(0, results);
        };
    }

    /** Passes of a model with state. Each thread has keys of its own, and a key's state swaps between two tensors. */
    TensorCase.Passes keyed(ModelCase data) throws OrtException {
        FloatBuffer firstPass = direct(data.results.length);
        FloatBuffer state = direct(2 * ModelCase.KEYS * ModelCase.STATE.size());
        List<OnnxTensor> inputs = cut(direct(data.input.length).put(data.input), 1, data.rowShape);
        List<List<OnnxTensor>> outputs = List.of(cut(firstPass, 1, 1), cut(direct(data.results.length), 1, 1));
        int[] stateShape = ModelCase.STATE.shape().dims();
        List<OnnxTensor> states = cut(state, stateShape[0], Arrays.copyOfRange(stateShape, 1, stateShape.length));
        return passes -> {
            firstPass.put(0, data.results);
            state.put(0, new float[state.capacity()]);
            onAll(session -> {
                int own = sessions.indexOf(session);
                for (long call = 0; call < (long) passes * data.rows; call++) {
                    int row = (int) (call % data.rows);
                    int key = row % ModelCase.KEYS;
                    int turn = (int) (call / ModelCase.KEYS % 2);
                    if (key * sessions.size() / ModelCase.KEYS == own) {
                        session.run(
                                        Map.of(
                                                data.inputName,
                                                inputs.get(row),
                                                ModelCase.STATE_INPUT,
                                                states.get(2 * key + turn)),
                                        Map.of(
                                                data.outputName,
                                                outputs.get(call < data.rows ? 0 : 1)
                                                        .get(row),
                                                ModelCase.STATE_OUTPUT,
                                                states.get(2 * key + 1 - turn)))
                                .close();
                    }
                }
            });
            firstPass.get(0, data.results);
        };
    }

    private void onAll(Task task) throws InterruptedException, ExecutionException {
        List<Callable<Boolean>> tasks = sessions.stream()
                .<Callable<Boolean>>map(session -> () -> {
                    task.run(session);
                    return true;
                })
                .toList();
        for (Future<Boolean> done : threads.invokeAll(tasks)) {
            done.get();
        }
    }

    private List<OnnxTensor> cut(FloatBuffer all, int rows, int... rowShape) throws OrtException {
        long[] shape = LongStream.concat(
                        LongStream.of(rows), IntStream.of(rowShape).asLongStream())
                .toArray();
        int size = Math.toIntExact(LongStream.of(shape).reduce(1, Math::multiplyExact));
        List<OnnxTensor> parts = new ArrayList<>();
        for (int at = 0; at < all.capacity(); at += size) {
            parts.add(OnnxTensor.createTensor(environment, all.slice(at, size), shape));
        }
        tensors.addAll(parts);
        return parts;
    }

    private static FloatBuffer direct(int length) {
        return Arena.ofAuto()
                .allocate((long) length * Float.BYTES, 64)
                .asByteBuffer()
                .order(ByteOrder.nativeOrder())
                .asFloatBuffer();
    }

    @Override
    public void close() throws OrtException {
        threads.close();
        tensors.forEach(OnnxTensor::close);
        for (OrtSession session : sessions) {
            session.close();
        }
    }
}
