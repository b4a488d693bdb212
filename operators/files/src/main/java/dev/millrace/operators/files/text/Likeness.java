package dev.millrace.operators.files.text;

import java.util.Optional;
import java.util.regex.Pattern;

/** Whether the first cells of a column look to a person like amounts or dates, whatever type the column gets. */
final class Likeness {
    private static final int ENOUGH_CELLS = 16;
    private static final int LONGEST = 40;

    private static final String AMOUNT = "[-+(\\p{Sc} ]*+(?!0\\d)[.,]?\\d[\\d.,' ]*+(?:[eE][-+]?\\d++)?[-)%\\p{Sc} ]*+";
    private static final String DATE =
            "(?:\\d{4}-\\d\\d-\\d\\d|\\d\\d?[-./](?:\\d\\d?|\\p{L}{3})[-./]\\d{2,4})(?:[ T].*)?";
    private static final Pattern VALUE = Pattern.compile(AMOUNT + "|" + DATE);

    private int cells;
    private int values;
    private String example = "";

    void observe(Chars cell) {
        if (isSettled()) {
            return;
        }
        cells++;
        if (cell.length <= LONGEST && VALUE.matcher(cell).matches() && values++ == 0) {
            example = cell.toString();
        }
    }

    boolean isSettled() {
        return cells == ENOUGH_CELLS;
    }

    /** One such cell, if at least half are. */
    Optional<String> example() {
        return values > 0 && 2 * values >= cells ? Optional.of(example) : Optional.empty();
    }
}
