package dev.millrace.engine.model;

import dev.millrace.engine.data.DType;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A library that runs ONNX models. It is found through {@link java.util.ServiceLoader}. */
public interface ModelRuntime {
    /** Loads a model whose weights are all inside it, or throws a {@link RunException} that says why not. */
    Session open(byte[] model);

    /** A tensor in row-major order. Unlike a row's, its axes may be empty. */
    record Operand(DType element, List<Integer> shape, MemorySegment data) {}

    /**
     * A loaded model, which is freed once nothing refers to it. Several threads may call it at once, and each call
     * works on its caller's thread alone. Inputs lie off the heap. A call that fails throws a {@link RunException}.
     */
    interface Session {
        /** Writes the outputs in place, into off-heap memory of the right shapes. */
        void run(Map<String, Operand> inputs, Map<String, Operand> outputs);

        /** Gives copies of outputs whose shapes are not known beforehand. */
        Map<String, Operand> run(Map<String, Operand> inputs, Set<String> outputs);
    }
}
