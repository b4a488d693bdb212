package dev.millrace.operators.core.match;

import dev.millrace.engine.batch.Batch;
import dev.millrace.engine.batch.Column;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.data.Schema;
import dev.millrace.engine.data.Type;
import dev.millrace.engine.error.PipelineException;
import dev.millrace.engine.memory.Allocator;
import dev.millrace.engine.state.KeyTable;
import dev.millrace.engine.state.Keys;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Reference rows by their unique keys. Like a constant it lies outside the memory budget, for as long as its pipeline is
 * reachable. It never changes, so all lanes and runs share it.
 */
public final class Table {
    public static final long MOST_BYTES = 1L << 30;

    final Schema schema;
    final List<String> keys;
    final String name;

    private final KeyTable index;

    /** With one more row, of missing values or zeros. */
    private final List<Column> columns;

    /** Copies the batches. */
    public Table(String name, Schema schema, List<String> keys, List<Batch> batches) {
        this.name = name;
        this.schema = schema;
        this.keys = keys;
        if (keys.isEmpty()) {
            throw new PipelineException("needs 'by': the columns that find a row of the table");
        }
        Keys.check(schema, keys);
        index = new KeyTable(Allocator.COLLECTED, schema, keys);
        batches.forEach(this::addKeys);
        columns = IntStream.range(0, schema.size())
                .mapToObj(column -> join(column, batches))
                .toList();
    }

    private void addKeys(Batch batch) {
        int known = index.size();
        int[] entries = index.resolve(batch);
        for (int row = 0; row < batch.rows(); row++) {
            if (entries[row] != known + row) {
                throw new PipelineException(
                        "the keys of " + name + " must be unique, but its rows " + (entries[row] + 1) + " and "
                                + (known + row + 1) + " both have " + spellKey(schema, batch, row));
            }
        }
    }

    private String spellKey(Schema of, Batch batch, int row) {
        return keys.stream()
                .map(key -> key + " = " + batch.column(of.indexOf(key)).copyRow(row))
                .collect(Collectors.joining(", "));
    }

    private Column join(int column, List<Batch> batches) {
        Type type = schema.type(column);
        ColumnBuilder whole = new ColumnBuilder(Allocator.COLLECTED, type, index.size() + 1);
        int rows = 0;
        for (Batch batch : batches) {
            whole.copy(batch.column(column), 0, batch.rows(), rows);
            rows += batch.rows();
        }
        whole.data().asSlice(rows * type.bytes()).fill((byte) 0);
        whole.setMissing((long) rows * type.size(), type.size());
        return whole.build(rows + 1);
    }

    /** The row for each of a batch's keys, or {@link #blankRow}. */
    int[] find(Schema of, Batch batch) {
        return index.find(new Keys(of, keys), batch);
    }

    int blankRow() {
        return index.size();
    }

    Column column(String column) {
        return columns.get(schema.indexOf(column));
    }
}
