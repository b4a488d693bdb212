package dev.millrace.operators.files.text;

import dev.millrace.engine.data.DType;
import dev.millrace.engine.data.Schema;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Whether the first cells of a column look to a person like amounts or dates, whatever type the column gets. */
final class Likeness {
    private static final int ENOUGH_CELLS = 16;
    private static final int LONGEST = 40;

    private static final String AMOUNT = "[-+(\\p{Sc} ]*+(?!0\\d)[.,]?\\d[\\d.,' ]*+(?:[eE][-+]?\\d++)?[-)%\\p{Sc} ]*+";
    private static final String MONTH = "(?:\\d\\d?|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\\p{L}*+)";
    private static final String DATE =
            "(?:\\d{1,4}[-./ ]" + MONTH + "|" + MONTH + " \\d\\d?,?)[-./ ]\\d{1,4}(?:[ T].*)?";
    private static final Pattern VALUE = Pattern.compile(AMOUNT + "|" + DATE);

    /** From the first filled one on. */
    private int cells;

    private int filled;
    private int values;
    private boolean startsWithValue;
    private String example = "";

    void observe(Chars cell) {
        if (isSettled()) {
            return;
        }
        filled += cell.isMissing() ? 0 : 1;
        cells += filled > 0 ? 1 : 0;
        if (cell.length <= LONGEST && VALUE.matcher(cell).matches() && values++ == 0) {
            example = cell.toString();
            startsWithValue = filled == 1;
        }
    }

    boolean isSettled() {
        return cells == ENOUGH_CELLS;
    }

    /** The string columns whose first cell looks so, or half of the first few, each with such a cell. */
    static Map<String, String> doubtfulText(Schema schema, Map<String, Likeness> columns) {
        return columns.entrySet().stream()
                .filter(column -> schema.type(column.getKey()).element() == DType.STRING
                        && column.getValue().isOfValues())
                .collect(Collectors.toMap(Map.Entry::getKey, column -> column.getValue().example));
    }

    /** A survey passes over the usual numbers after a first one, so they are not in the count. */
    private boolean isOfValues() {
        return startsWithValue || (values > 0 && 2 * values >= filled);
    }
}
