package dev.millrace.operators.files.text;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import dev.millrace.engine.batch.BatchBuilder;
import dev.millrace.engine.batch.ColumnBuilder;
import dev.millrace.engine.data.DType;
import dev.millrace.engine.graph.RowOutput;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Writes the rows of a CSV file to columns. It has one thread. */
final class CsvColumns implements CsvFile.Reader {
    private final CsvFile file;
    private final TextColumn[] columns;
    private final int[][] cells;
    private final RowOutput out;
    private final BatchBuilder batch;
    private final CellReader reader = new CellReader();

    CsvColumns(CsvFile file, List<TextColumn> columns, RowOutput out) {
        this.file = file;
        this.columns = columns.toArray(TextColumn[]::new);
        this.out = out;
        cells = columns.stream()
                .map(column -> requireNonNull(file.cells.get(column.name())))
                .toArray(int[][]::new);
        batch = out.rows();
    }

    @Override
    public boolean read(CsvRows row) {
        String problem = file.checkWidth(row);
        for (int column = 0; column < cells.length && problem == null; column++) {
            int[] own = cells[column];
            for (int i = 0; i < own.length && problem == null; i++) {
                long index = (long) batch.rows() * own.length + i;
                if (!row.isRead(own[i])
                        || !CellReader.store(
                                row.value(own[i]), row.bytes(), columns[column], batch.column(column), index)) {
                    problem = reader.read(row.cell(own[i]), columns[column], batch.column(column), index);
                }
            }
        }
        if (problem == null) {
            out.endRows(1, row.line());
        } else {
            out.reject(row.line(), problem, row.text());
        }
        return true;
    }

    @Override
    public void skip(String kind) {
        out.context().count(kind, 1);
    }

    @Override
    public int room() {
        return batch.room();
    }

    @Override
    public int take(UsualRows rows) {
        int count = rows.count;
        for (int column = 0; column < cells.length; column++) {
            for (int i = 0; i < cells[column].length; i++) {
                count = store(rows, count, column, i);
            }
        }
        if (count > 0) {
            out.endRows(count, rows.firstLine);
        }
        return count;
    }

    /** Writes one element of some rows, up to the first whose value does not fit, and counts them. */
    private int store(UsualRows rows, int count, int column, int element) {
        TextColumn kind = columns[column];
        ColumnBuilder to = batch.column(column);
        int size = cells[column].length;
        long first = (long) batch.rows() * size + element;
        int cell = cells[column][element];
        if (kind.holdsUsualAsIs()) {
            MemorySegment words = to.data();
            for (int row = 0; row < count; row++) {
                words.setAtIndex(JAVA_LONG_UNALIGNED, first + (long) row * size, rows.values[row * rows.width + cell]);
            }
            return count;
        }
        if (kind.type().element() == DType.STRING) {
            for (int row = 0; row < count; row++) {
                CellReader.storeText(rows.values[row * rows.width + cell], rows.text, to, first + row);
            }
            return count;
        }
        for (int row = 0; row < count; row++) {
            if (!CellReader.store(
                    rows.values[row * rows.width + cell], rows.text, kind, to, first + (long) row * size)) {
                return row;
            }
        }
        return count;
    }
}
