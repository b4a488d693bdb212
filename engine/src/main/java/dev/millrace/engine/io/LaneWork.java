package dev.millrace.engine.io;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.device.Lane;
import dev.millrace.engine.graph.StepContext;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Work that a source or a sink hands to a lane, and then waits for on its own thread. */
public final class LaneWork {
    /** It must not block. */
    public interface Task<T> {
        T run() throws IOException;
    }

    private LaneWork() {}

    /** If the run ends first, the result never comes, but the thread that waits is interrupted. */
    public static <T> CompletableFuture<T> start(StepContext context, Lane lane, Task<T> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        context.submit(lane, () -> {
            try {
                result.complete(task.run());
            } catch (IOException | RuntimeException problem) {
                result.completeExceptionally(problem);
            }
        });
        return result;
    }

    public static <T> T await(CompletableFuture<T> result) throws IOException {
        try {
            return result.get();
        } catch (InterruptedException _) {
            throw new InterruptedIOException("it was interrupted");
        } catch (ExecutionException failed) {
            if (failed.getCause() instanceof IOException problem) {
                throw problem;
            }
            throw (RuntimeException) requireNonNull(failed.getCause());
        }
    }
}
