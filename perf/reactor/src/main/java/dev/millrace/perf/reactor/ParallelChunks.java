package dev.millrace.perf.reactor;

import dev.millrace.perf.TensorCase;
import dev.millrace.perf.Workload;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Works on chunks of rows on all cores, and keeps their order. */
public final class ParallelChunks {
    /** The results for some consecutive rows. */
    public interface Work {
        float[] apply(int firstRow, int rows);
    }

    public static final List<Integer> CHUNK_ROWS = List.of(64, 256, 1024);

    private ParallelChunks() {}

    public static Workload workload(TensorCase data, int chunkRows, Work work) {
        int chunks = data.rows / chunkRows;
        return data.workload(
                passes -> Flux.range(0, passes * chunks)
                        .flatMapSequential(
                                chunk -> Mono.fromCallable(() -> work.apply(chunk % chunks * chunkRows, chunkRows))
                                        .subscribeOn(Schedulers.parallel()),
                                8 * Schedulers.DEFAULT_POOL_SIZE)
                        .doOnNext(data.collector())
                        .blockLast(),
                () -> {});
    }
}
