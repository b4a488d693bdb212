package dev.millrace.operators.core.aggregate;

/**
 * Where one measure lies among the {@link Accumulators}. Operations find memory by its position in an array of addresses.
 *
 * @param offset its first word in a cell
 * @param values the position of its input column. Those of its readings follow.
 */
record Part(Measure measure, long offset, int values) {
    static final int CELLS = 0;
    static final int TIMES = 1;
    static final int FIRST_VALUES = 2;

    int results(int reading) {
        return values + 1 + reading;
    }

    /** The words that it takes for each element. */
    int words() {
        return switch (measure.method()) {
            case Measure.Folded folded -> folded.fold().empty().size();
            case Measure.Custom(Aggregator aggregator) -> aggregator.initial().length;
            default -> KeptValues.WORDS;
        };
    }

    /** Where a word of an element's state lies in a cell. Like words lie together, as vectors take them. */
    long word(int word, int element) {
        return offset + (long) word * measure.elements() + element;
    }

    long end() {
        return word(words(), 0);
    }
}
