package dev.millrace.perf.pekko;

import dev.millrace.perf.Contender;
import dev.millrace.perf.TensorCase;
import dev.millrace.perf.Workload;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.stream.javadsl.Source;

/** Pekko Streams over arrays, with the whole chain in one loop and chunks of rows on all cores. */
public final class PekkoContender implements Contender {
    @Override
    public Map<String, Callable<Workload>> configurations(String system, String benchmark) {
        TensorCase data = new TensorCase(benchmark);
        ActorSystem actors = ActorSystem.create();
        Map<String, Callable<Workload>> all = new LinkedHashMap<>();
        List.of(64, 256, 1024).forEach(rows -> all.put("chunks of " + rows, () -> workload(data, rows, actors)));
        return all;
    }

    private static Workload workload(TensorCase data, int chunkRows, ActorSystem actors) {
        int cores = Runtime.getRuntime().availableProcessors();
        int chunks = data.rows / chunkRows;
        ExecutorService workers = Executors.newFixedThreadPool(cores);
        return data.workload(
                passes -> Source.range(0, passes * chunks - 1)
                        .mapAsync(
                                8 * cores,
                                chunk -> CompletableFuture.supplyAsync(
                                        () -> data.chainByHand(chunk % chunks * chunkRows, chunkRows), workers))
                        .runForeach(data.collector()::accept, actors)
                        .toCompletableFuture()
                        .get(),
                workers);
    }
}
