package dev.millrace.engine.device;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Tensor;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.memory.Pool;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The strings of one batch as integers in the same order. A program only compares and selects strings, so a device
 * needs nothing more, and no text enters generated code. A constant's rank is the same in every batch.
 */
final class StringRanks {
    private static final Comparator<byte[]> BY_CODE_POINT = Arrays::compareUnsigned;

    private final TreeMap<byte[], Long> ranks = new TreeMap<>(BY_CODE_POINT);
    private final Map<Long, byte[]> strings = new HashMap<>();

    StringRanks(List<Tensor> constants, List<Column> columns, int rows) {
        Set<byte[]> fixed = new TreeSet<>(BY_CODE_POINT);
        constants.forEach(constant -> fixed.add(constant.data().toArray(JAVA_BYTE)));
        fixed.forEach(text -> ranks.put(text, 0L));
        for (Column column : columns) {
            for (int row = 0; row < rows; row++) {
                ranks.put(column.bytes(row).toArray(JAVA_BYTE), 0L);
            }
        }
        long rank = 0;
        for (Map.Entry<byte[], Long> entry : ranks.entrySet()) {
            // The high half counts constants, and the low half the strings since the last of them.
            rank = (fixed.contains(entry.getKey()) ? rank | 0xffff_ffffL : rank) + 1;
            entry.setValue(rank);
            strings.put(rank, entry.getKey());
        }
    }

    long rankOf(MemorySegment text) {
        return requireNonNull(ranks.get(text.toArray(JAVA_BYTE)));
    }

    Column decode(Column ranked, int rows, Pool pool) {
        try (ColumnBuilder column = new ColumnBuilder(pool, Type.of(DType.STRING), rows)) {
            for (int row = 0; row < rows; row++) {
                column.setBytes(row, MemorySegment.ofArray(requireNonNull(strings.get(ranked.getLong(row)))));
            }
            return column.build(rows);
        }
    }
}
