package dev.millrace.operators.core.aggregate;

import dev.millrace.engine.state.Words;

/** A user's aggregate, whose state is copied in and out around each call. */
final class CustomFold extends JavaFold<double[]> {
    private final Aggregator aggregator;
    private final double[] initial;

    /** One for each list, and then one for a row alone. */
    private final double[][] copies;

    CustomFold(Aggregator aggregator, Part part, long cellWords) {
        super(part, cellWords);
        this.aggregator = aggregator;
        initial = aggregator.initial().clone();
        copies = new double[Accumulators.LISTS + 1][initial.length];
    }

    @Override
    public void blank(long cell) {
        for (int element = 0; element < part.measure().elements(); element++) {
            save(initial, cell + part.word(0, element));
        }
    }

    @Override
    public double[] load(int list) {
        double[] copy = copies[list];
        long state = state(list);
        for (int word = 0; word < copy.length; word++) {
            copy[word] = Double.longBitsToDouble(Words.read(word(state, word)));
        }
        return copy;
    }

    @Override
    public double[] row() {
        System.arraycopy(initial, 0, copies[Accumulators.LISTS], 0, initial.length);
        return addRow(copies[Accumulators.LISTS]);
    }

    @Override
    public double[] addRow(double[] state) {
        if (!Ranks.isMissing(value())) {
            aggregator.add(state, Double.longBitsToDouble(value()));
        }
        return state;
    }

    @Override
    public double[] merge(double[] earlier, double[] later) {
        aggregator.merge(earlier, later);
        return earlier;
    }

    @Override
    public double[] store(int list, double[] state) {
        save(state, state(list));
        return state;
    }

    private void save(double[] copy, long state) {
        for (int word = 0; word < copy.length; word++) {
            Words.write(word(state, word), Double.doubleToRawLongBits(copy[word]));
        }
    }

    @Override
    public void report(double[] state) {
        result(0, aggregator.result(state));
    }
}
