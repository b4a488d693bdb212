package dev.millrace.operators.files.text;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Goes through a CSV file to find what its columns could be. */
final class CsvSurvey implements CsvFile.Reader {
    private final CsvFile file;
    private final List<CsvGuess> guesses;
    private final int[][] cells;
    private final Spelling[] spellings;
    private long rowsLeft;

    /** Each name has its guess. A declared column that holds no numbers is passed over. */
    CsvSurvey(
            CsvFile file, List<String> names, List<CsvGuess> guesses, Map<String, TextColumn> declared, long mostRows) {
        this.file = file;
        this.guesses = guesses;
        rowsLeft = mostRows;
        Predicate<String> isKnown = name -> Optional.ofNullable(declared.get(name))
                .filter(column -> !column.type().element().isNumeric())
                .isPresent();
        cells = names.stream()
                .map(name -> isKnown.test(name) ? new int[0] : requireNonNull(file.cells.get(name)))
                .toArray(int[][]::new);
        spellings = file.spellings(name -> isKnown.test(name) ? Spelling.TEXT : Spelling.OTHER);
    }

    CsvSurvey run() throws IOException {
        file.scan(spellings, this);
        return this;
    }

    @Override
    public boolean read(CsvRows row) {
        for (int column = 0; column < cells.length && (column > 0 || file.checkWidth(row) == null); column++) {
            for (int cell : cells[column]) {
                if (row.isRead(cell)) {
                    guesses.get(column).observeUsual(row.value(cell));
                } else {
                    guesses.get(column).observe(row.cell(cell), row);
                    spellings[cell] = guesses.get(column).usual();
                }
            }
        }
        return --rowsLeft > 0;
    }

    /** The last row is left to {@link #read}, which can end the survey. */
    @Override
    public int room() {
        return Math.clamp(rowsLeft - 1, 0, Integer.MAX_VALUE);
    }

    @Override
    public int take(UsualRows rows) {
        for (int column = 0; column < cells.length; column++) {
            for (int cell : cells[column]) {
                for (int row = 0; spellings[cell] == Spelling.INTEGER && row < rows.count; row++) {
                    guesses.get(column).observeUsual(rows.values[row * rows.width + cell]);
                }
            }
        }
        rowsLeft -= rows.count;
        return rows.count;
    }
}
