package dev.millrace.operators.core.keyed;

import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.memory.Pool;
import dev.millrace.engine.state.Keys;
import java.util.OptionalLong;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A batch or a watermark, which every shard is given in the same order. */
sealed interface Round {
    record Time(long watermark) implements Round {}

    /** A batch, and once some lane has split it, the shard of each row. */
    final class Rows implements Round {
        final int input;

        /** Empty if the batch has a column of arrival numbers already. */
        private final OptionalLong firstArrival;

        private volatile byte @Nullable [] shardOfRow;

        Rows(int input, OptionalLong firstArrival) {
            this.input = input;
            this.firstArrival = firstArrival;
        }

        boolean isSplit() {
            return shardOfRow != null;
        }

        /** Borrows the batch.  */
        void split(Batch batch, Keys keys, int shards) {
            shardOfRow = owners(batch, keys, group -> group * shards / Keys.GROUPS);
        }

        /** An only shard takes all rows, so their keys are not read. */
        void keepWhole() {
            shardOfRow = new byte[0];
        }

        /** A shard's rows of the batch. It lists them in {@code rows}, which for an only shard must count up already. */
        Portion portionFor(int shard, Batch batch, int[] rows, Pool pool) {
            int count = requireNonNull(shardOfRow).length == 0 ? batch.rows() : select(shardOfRow, shard, rows);
            return new Portion(batch, rows, count, firstArrival, pool);
        }
    }

    /** The owner of each row's key group. */
    static byte[] owners(Batch batch, Keys keys, IntUnaryOperator ownerOfGroup) {
        byte[] table = new byte[Keys.GROUPS];
        for (int group = 0; group < table.length; group++) {
            table[group] = (byte) ownerOfGroup.applyAsInt(group);
        }
        return keys.owners(batch, table);
    }

    /** Lists an owner's rows without a branch, and gives their count. The list has room for one more than all. */
    static int select(byte[] owners, int owner, int[] rows) {
        int count = 0;
        for (int row = 0; row < owners.length; row++) {
            rows[count] = row;
            count += ((owners[row] ^ owner) - 1) >>> (Integer.SIZE - 1);
        }
        return count;
    }
}
