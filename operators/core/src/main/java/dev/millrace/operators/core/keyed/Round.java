package dev.millrace.operators.core.keyed;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.Places;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.state.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A batch or a watermark, which every shard is given in the same order. */
sealed interface Round {
    record Time(long watermark) implements Round {}

    /** A batch, and once some lane has split it, the rows of each shard. */
    final class Rows implements Round {
        final int input;
        private final long firstArrival;
        private volatile int @Nullable [][] rowsOfShard;

        Rows(int input, long firstArrival) {
            this.input = input;
            this.firstArrival = firstArrival;
        }

        boolean isSplit() {
            return rowsOfShard != null;
        }

        /** Borrows the batch.  */
        void split(Batch batch, Keys keys, int shards) {
            int rows = batch.rows();
            byte[] shardOfRow = new byte[rows];
            int[] counts = new int[shards];
            if (shards > 1) {
                assign(keys.of(batch), shardOfRow, counts);
            } else {
                counts[0] = rows;
            }
            int[][] lists = IntStream.of(counts).mapToObj(int[]::new).toArray(int[][]::new);
            int[] filled = new int[shards];
            for (int row = 0; row < rows; row++) {
                lists[shardOfRow[row]][filled[shardOfRow[row]]++] = row;
            }
            rowsOfShard = lists;
        }

        private static void assign(Keys keys, byte[] shardOfRow, int[] counts) {
            long[] hashes = new long[1024];
            for (int from = 0; from < shardOfRow.length; from += hashes.length) {
                int count = Math.min(hashes.length, shardOfRow.length - from);
                keys.hash(0, from, count, hashes);
                for (int i = 0; i < count; i++) {
                    int shard = Keys.group(hashes[i]) * counts.length / Keys.GROUPS;
                    shardOfRow[from + i] = (byte) shard;
                    counts[shard]++;
                }
            }
        }

        /** A shard's rows of the batch with their arrival numbers, or null if it has none. */
        @Nullable
        Batch partFor(int shard, Batch batch, boolean withPlaces, Pool pool) {
            int[] rows = requireNonNull(rowsOfShard)[shard];
            if (rows.length == 0) {
                return null;
            }
            List<Column> columns = new ArrayList<>();
            batch.columns()
                    .forEach(column -> columns.add(
                            rows.length == batch.rows() ? column.share() : column.copyRows(pool, rows, rows.length)));
            columns.add(Longs.column(pool, DType.I64, rows.length, i -> firstArrival + rows[i]));
            return new Batch(
                    rows.length,
                    columns,
                    withPlaces ? batch.places().copyRows(pool, rows, rows.length) : Places.counting("row", 0));
        }
    }
}
