package dev.millrace.operators.onnxruntime;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import dev.millrace.engine.model.ModelRuntime;

/** Opens sessions that have no threads of their own, so that a model works on the lanes of its step alone. */
public final class OnnxRuntime implements ModelRuntime {
    @Override
    public Session open(byte[] model) {
        // Its failures come back as exceptions, so its log would only repeat them.
        OrtEnvironment environment = OrtEnvironment.getEnvironment(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            environment.setTelemetry(false);
            options.setSessionLogLevel(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
            options.setIntraOpNumThreads(1);
            options.setInterOpNumThreads(1);
            return new LoadedModel(environment, environment.createSession(model, options));
        } catch (OrtException problem) {
            throw LoadedModel.failure(problem);
        }
    }
}
