package dev.millrace.operators.onnxruntime;

import static java.util.Objects.requireNonNull;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.error.Messages;
import dev.millrace.engine.error.RunException;
import dev.millrace.engine.model.ModelRuntime;
import dev.millrace.engine.model.ModelRuntime.Operand;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/** A session of ONNX Runtime whose tensors wrap the caller's memory. */
final class LoadedModel implements ModelRuntime.Session {
    private static final Cleaner CLEANER = Cleaner.create();
    private static final int LONGEST_MESSAGE = 600;
    private static final Map<DType, OnnxJavaType> TYPES = Map.of(
            DType.BOOL, OnnxJavaType.BOOL,
            DType.I8, OnnxJavaType.INT8,
            DType.U8, OnnxJavaType.UINT8,
            DType.I16, OnnxJavaType.INT16,
            DType.I32, OnnxJavaType.INT32,
            DType.I64, OnnxJavaType.INT64,
            DType.F16, OnnxJavaType.FLOAT16,
            DType.F32, OnnxJavaType.FLOAT,
            DType.F64, OnnxJavaType.DOUBLE);

    private final OrtEnvironment environment;
    private final OrtSession session;

    LoadedModel(OrtEnvironment environment, OrtSession session) {
        this.environment = environment;
        this.session = session;
        // A pipeline can be run any number of times, so no run may close the session.
        CLEANER.register(this, () -> close(session));
    }

    static RunException failure(OrtException problem) {
        String reason = String.valueOf(problem.getMessage()).replaceFirst("(?s)^Error code - \\w+ - message: ", "");
        return new RunException("ONNX Runtime says: " + Messages.shorten(reason.strip(), LONGEST_MESSAGE), problem);
    }

    private static void close(OrtSession session) {
        try {
            session.close();
        } catch (OrtException problem) {
            throw failure(problem);
        }
    }

    @Override
    public void run(Map<String, Operand> inputs, Map<String, Operand> outputs) {
        call(inputs, Set.of(), outputs);
    }

    @Override
    public Map<String, Operand> run(Map<String, Operand> inputs, Set<String> outputs) {
        return call(inputs, outputs, Map.of());
    }

    private Map<String, Operand> call(Map<String, Operand> inputs, Set<String> copied, Map<String, Operand> pinned) {
        List<OnnxTensor> wrappers = new ArrayList<>();
        try (OrtSession.Result result = session.run(wrap(inputs, wrappers), copied, wrap(pinned, wrappers))) {
            Map<String, Operand> copies = new HashMap<>();
            copied.forEach(
                    name -> copies.put(name, copy((OnnxTensor) result.get(name).orElseThrow())));
            return copies;
        } catch (OrtException problem) {
            throw failure(problem);
        } finally {
            wrappers.forEach(OnnxTensor::close);
            Reference.reachabilityFence(this);
        }
    }

    private Map<String, OnnxTensor> wrap(Map<String, Operand> operands, List<OnnxTensor> wrappers) throws OrtException {
        Map<String, OnnxTensor> tensors = new HashMap<>();
        for (Map.Entry<String, Operand> named : operands.entrySet()) {
            Operand operand = named.getValue();
            wrappers.add(OnnxTensor.createTensor(
                    environment,
                    operand.data().asByteBuffer().order(ByteOrder.nativeOrder()),
                    operand.shape().stream().mapToLong(Integer::longValue).toArray(),
                    requireNonNull(TYPES.get(operand.element()))));
            tensors.put(named.getKey(), wrappers.getLast());
        }
        return tensors;
    }

    private static Operand copy(OnnxTensor tensor) {
        TensorInfo info = tensor.getInfo();
        return new Operand(
                TYPES.keySet().stream()
                        .filter(type -> TYPES.get(type) == info.type)
                        .findFirst()
                        .orElseThrow(),
                LongStream.of(info.getShape()).mapToObj(Math::toIntExact).toList(),
                info.getNumElements() == 0 ? MemorySegment.NULL : MemorySegment.ofBuffer(tensor.getByteBuffer()));
    }
}
