package dev.millrace.engine.plan;

/**
 * How rows flow through a stage.
 *
 * @param batchRows the most rows in a batch that it emits
 * @param prefetch the batches that may wait on each input
 * @param concurrency the batches that may be in work or waiting for their turn
 * @param memoryBytes the most that these, its kernel and its fixed state take
 * @param badRowsInPlace whether a bad row must keep its exact place among the good ones
 * @param spills whether inputs that have a common origin wait in memory, where refusing them would deadlock
 * @param relayed whether a stateless stage's results go through a queue, which can serve several readers
 */
public record Flowing(
        int batchRows,
        int prefetch,
        int concurrency,
        long memoryBytes,
        boolean badRowsInPlace,
        boolean spills,
        boolean relayed) {}
